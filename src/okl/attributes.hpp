#pragma once

#include "okl/syntax.hpp"

namespace rill::detail::okl {

/// Turns the attributes that mean the same anywhere into C++: @dim, @dimOrder, @atomic, @restrict, @global and
/// @directive. Throws CompileError for one that OKL does not have.
Tokens lower_attributes(Span tokens);

}  // namespace rill::detail::okl
