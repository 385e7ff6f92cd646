#pragma once

// Functions on arrays, slices and scalars, element by element, with the broadcasting of the operators.

#include <rill/detail/operation.hpp>
#include <rill/operators.hpp>

namespace rill {

/// Converts each element. Integers wrap; a floating-point number is truncated and clamped, and NaN becomes 0; anything
/// but zero is true. A complex number converts only to another, or to bool.
template <detail::Number T, detail::NumberArray A>
Array<T> cast(A&& a, CallSite site = CallSite::here()) {
  static_assert(!detail::Complex<detail::ElementOf<A>> || detail::Complex<T> || std::is_same_v<T, bool>,
                "this cast would drop the imaginary part; call rill::real");
  return detail::Elementwise<"identity", T, T>::make(site, std::forward<A>(a));
}

/// `a` where the condition holds, and `b` elsewhere. Both are computed everywhere.
template <class Condition, class A, class B>
auto where(Condition&& condition, A&& a, B&& b, CallSite site = CallSite::here())
  requires detail::Operands<Condition, A, B>
{
  using C = detail::Common<A, B>;
  return detail::Elementwise<"where", C, bool, C, C>::make(site, std::forward<Condition>(condition), std::forward<A>(a),
                                                           std::forward<B>(b));
}

/// `a * b + c` with one rounding. Operators are never contracted to it.
template <class A, class B, class C>
auto fma(A&& a, B&& b, C&& c, CallSite site = CallSite::here())
  requires detail::Operands<A, B, C>
{
  using Product = detail::Common<A, B>;
  using T = detail::Floating<detail::Common<std::conditional_t<detail::Operands<A, B>, Array<Product>, Product>, C>>;
  static_assert(detail::Real<T>, "fma takes real numbers");
  return detail::Elementwise<"fma", T, T, T, T>::make(site, std::forward<A>(a), std::forward<B>(b), std::forward<C>(c));
}

/// `Computed` and `Result` are types in terms of the element type T and of C, which is `Computed`.
#define RILL_DETAIL_UNARY(name, highest, Computed, Result)                             \
  template <detail::NumberArray A, class T = detail::ElementOf<A>, class C = Computed> \
  Array<Result> name(A&& a, CallSite site = CallSite::here())                          \
    requires(detail::kind_of<T> <= detail::Kind::highest)                              \
  {                                                                                    \
    return detail::Elementwise<#name, Result, C>::make(site, std::forward<A>(a));      \
  }
#define RILL_DETAIL_FLOATING(name, highest) RILL_DETAIL_UNARY(name, highest, detail::Floating<T>, C)

#define RILL_DETAIL_BINARY(name, highest, Computed)                                                 \
  template <class A, class B>                                                                       \
  auto name(A&& a, B&& b, CallSite site = CallSite::here())                                         \
    requires detail::OperandsUpTo<A, B, detail::Kind::highest>                                      \
  {                                                                                                 \
    using T = detail::Common<A, B>;                                                                 \
    return detail::Elementwise<#name, Computed, Computed, Computed>::make(site, std::forward<A>(a), \
                                                                          std::forward<B>(b));      \
  }

// clang-format off
// As in <cmath> and <complex>; integers are taken as double.
RILL_DETAIL_FLOATING(sqrt, complex)   RILL_DETAIL_FLOATING(cbrt, real)
RILL_DETAIL_FLOATING(exp, complex)    RILL_DETAIL_FLOATING(exp2, real)      RILL_DETAIL_FLOATING(expm1, real)
RILL_DETAIL_FLOATING(log, complex)    RILL_DETAIL_FLOATING(log2, real)      RILL_DETAIL_FLOATING(log1p, real)
RILL_DETAIL_FLOATING(log10, complex)  RILL_DETAIL_FLOATING(logb, real)
RILL_DETAIL_FLOATING(sin, complex)    RILL_DETAIL_FLOATING(cos, complex)    RILL_DETAIL_FLOATING(tan, complex)
RILL_DETAIL_FLOATING(sinh, complex)   RILL_DETAIL_FLOATING(cosh, complex)   RILL_DETAIL_FLOATING(tanh, complex)
RILL_DETAIL_FLOATING(asin, complex)   RILL_DETAIL_FLOATING(acos, complex)   RILL_DETAIL_FLOATING(atan, complex)
RILL_DETAIL_FLOATING(asinh, complex)  RILL_DETAIL_FLOATING(acosh, complex)  RILL_DETAIL_FLOATING(atanh, complex)
RILL_DETAIL_FLOATING(erf, real)       RILL_DETAIL_FLOATING(erfc, real)
RILL_DETAIL_FLOATING(tgamma, real)    RILL_DETAIL_FLOATING(lgamma, real)
RILL_DETAIL_FLOATING(ceil, real)      RILL_DETAIL_FLOATING(floor, real)     RILL_DETAIL_FLOATING(trunc, real)
RILL_DETAIL_FLOATING(round, real)     RILL_DETAIL_FLOATING(rint, real)      RILL_DETAIL_FLOATING(nearbyint, real)
RILL_DETAIL_FLOATING(fabs, real)
RILL_DETAIL_BINARY(pow, complex, detail::Floating<T>)     RILL_DETAIL_BINARY(atan2, real, detail::Floating<T>)
RILL_DETAIL_BINARY(hypot, real, detail::Floating<T>)      RILL_DETAIL_BINARY(fmod, real, detail::Floating<T>)
RILL_DETAIL_BINARY(remainder, real, detail::Floating<T>)  RILL_DETAIL_BINARY(copysign, real, detail::Floating<T>)
RILL_DETAIL_BINARY(fmin, real, detail::Floating<T>)       RILL_DETAIL_BINARY(fmax, real, detail::Floating<T>)
RILL_DETAIL_BINARY(fdim, real, detail::Floating<T>)       RILL_DETAIL_BINARY(nextafter, real, detail::Floating<T>)

RILL_DETAIL_UNARY(isnan, complex, detail::Floating<T>, bool)     RILL_DETAIL_UNARY(isinf, complex, detail::Floating<T>, bool)
RILL_DETAIL_UNARY(isfinite, complex, detail::Floating<T>, bool)  RILL_DETAIL_UNARY(signbit, real, detail::Floating<T>, bool)

// These keep integers as they are. The absolute value of the lowest integer is itself.
RILL_DETAIL_UNARY(abs, complex, T, detail::RealPart<C>)   RILL_DETAIL_UNARY(conj, complex, T, C)
RILL_DETAIL_UNARY(real, complex, T, detail::RealPart<C>)  RILL_DETAIL_UNARY(imag, complex, T, detail::RealPart<C>)
RILL_DETAIL_UNARY(arg, complex, detail::Floating<T>, detail::RealPart<C>)

// Unlike fmin and fmax, these give NaN if either side is NaN.
RILL_DETAIL_BINARY(minimum, real, T) RILL_DETAIL_BINARY(maximum, real, T)
// clang-format on

#undef RILL_DETAIL_UNARY
#undef RILL_DETAIL_FLOATING
#undef RILL_DETAIL_BINARY

}  // namespace rill
