#pragma once

#include <rill/array.hpp>
#include <rill/detail/number.hpp>

namespace rill {
namespace detail {

Handle matmul(NumberType type, const Handle& a, const Handle& b, CallSite site);

}  // namespace detail

/// The matrix product, by cuBLAS, CBLAS or a kernel of Rill's, with NumPy's rules: the last two axes are the
/// matrices, the others broadcast, and rank 1 stands for a row on the left and a column on the right. Transposed
/// operands are not copied. Throws ShapeError if the shapes do not fit, and DeviceError if the machine lacks the
/// library.
template <detail::NumberArray A, detail::ElementsOf<const detail::ElementOf<A>> B, class T = detail::ElementOf<A>>
Array<T> matmul(const A& a, const B& b, CallSite site = CallSite::here()) {
  static_assert(detail::Real<T> || detail::Complex<T>, "matmul takes real or complex numbers; call rill::cast");
  return Array<T>(detail::matmul(detail::number_type<T>, a.handle(), b.handle(), site));
}

}  // namespace rill
