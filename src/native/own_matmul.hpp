#pragma once

#include "array/calls.hpp"

/// Rill's own products of matrices. Both factors have three axes, and neither is empty. The result has the elements in
/// row-major order.
namespace rill::detail {

/// For a result of one row or one column. That is bound by memory, and may have few elements, so it is a reduction.
Handle multiply_by_vector(NumberType type, const Handle& a, const Handle& b, const Origin& origin);

Handle multiply_without_blas(NumberType type, const Handle& a, const Handle& b, const Origin& origin);

}  // namespace rill::detail
