#pragma once

// The element-wise operations of array maths. Each is defined for every input, and gives the same integer on every
// device.

namespace rill::kernel::maths {

template <class T>
inline constexpr bool is_complex = !std::is_arithmetic_v<T>;

template <class To, class From>
RILL_INLINE To cast(From from) {
  if constexpr (std::is_same_v<To, bool>) {
    return from != From();
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    using Limits = std::numeric_limits<To>;
    if (from >= From(Limits::max())) return Limits::max();
    return from > From(Limits::lowest()) ? To(from) : from != from ? To(0) : Limits::lowest();
  } else {
    return To(from);
  }
}

// clang-format off
template <class T> RILL_INLINE T identity(T x) { return x; }
template <class T> RILL_INLINE T add(T a, T b) { return Sum<T>::combine(a, b); }
template <class T> RILL_INLINE T multiply(T a, T b) { return Product<T>::combine(a, b); }
template <class T> RILL_INLINE T subtract(T a, T b) { return T(Wrapping<T>(a) - Wrapping<T>(b)); }
template <class T> RILL_INLINE T negate(T x) { return T(-Wrapping<T>(x)); }
template <class T> RILL_INLINE T bit_and(T a, T b) { return a & b; }
template <class T> RILL_INLINE T bit_or(T a, T b) { return a | b; }
template <class T> RILL_INLINE T bit_xor(T a, T b) { return a ^ b; }
template <class T> RILL_INLINE T bit_not(T x) { return std::is_same_v<T, bool> ? T(!x) : T(~x); }
template <class T> RILL_INLINE T minimum(T a, T b) { return Extreme<T, true>::combine(a, b); }
template <class T> RILL_INLINE T maximum(T a, T b) { return Extreme<T, false>::combine(a, b); }
// clang-format on

/// A choice between whole structs would put them in memory, under NVIDIA's OpenCL.
template <class T>
RILL_INLINE T where(bool condition, T a, T b) {
  if constexpr (std::is_arithmetic_v<T>) {
    return condition ? a : b;
  } else {
    return T(condition ? a.real() : b.real(), condition ? a.imag() : b.imag());
  }
}

template <class T>
RILL_INLINE T divide(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    if (b == 0) return 0;
    if (std::is_signed_v<T> && b == T(-1)) return negate(a);
  }
  return a / b;
}

template <class T>
RILL_INLINE T modulo(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return b == 0 || (std::is_signed_v<T> && b == T(-1)) ? 0 : a % b;
  } else {
    return std::fmod(a, b);
  }
}

template <class T>
RILL_INLINE T shift_left(T a, T count) {
  return Wrapping<T>(count) < 8 * sizeof(T) ? T(Wrapping<T>(a) << count) : T(0);
}

template <class T>
RILL_INLINE T shift_right(T a, T count) {
  return Wrapping<T>(count) < 8 * sizeof(T) ? T(a >> count) : T(a < 0 ? -1 : 0);
}

/// Whether a comparison of the two would turn a negative number into a large one.
template <class A, class B>
inline constexpr bool mixed_signs = std::is_unsigned_v<A> != std::is_unsigned_v<B>;

template <class A, class B>
RILL_INLINE bool equal(A a, B b) {
  if constexpr (mixed_signs<A, B>) {
    if (a < 0 || b < 0) return false;
  }
  return a == b;
}

template <class A, class B>
RILL_INLINE bool less(A a, B b) {
  if (mixed_signs<A, B> && (a < 0 || b < 0)) return a < 0;
  return a < b;
}

template <class A, class B>
RILL_INLINE bool less_equal(A a, B b) {
  return mixed_signs<A, B> ? !less(b, a) : a <= b;
}

// clang-format off
template <class A, class B> RILL_INLINE bool not_equal(A a, B b) { return !equal(a, b); }
template <class A, class B> RILL_INLINE bool greater(A a, B b) { return less(b, a); }
template <class A, class B> RILL_INLINE bool greater_equal(A a, B b) { return less_equal(b, a); }

using std::sqrt, std::cbrt, std::exp, std::exp2, std::expm1, std::log, std::log2, std::log1p, std::log10, std::logb;
using std::sin, std::cos, std::tan, std::sinh, std::cosh, std::tanh, std::erf, std::erfc, std::tgamma, std::lgamma;
using std::asin, std::acos, std::atan, std::asinh, std::acosh, std::atanh, std::atan2, std::pow, std::hypot, std::fma;
using std::ceil, std::floor, std::trunc, std::round, std::rint, std::nearbyint, std::fabs, std::signbit;
using std::fmod, std::remainder, std::copysign, std::fmin, std::fmax, std::fdim, std::nextafter;

template <class T> RILL_INLINE auto real(T x) { if constexpr (is_complex<T>) return x.real(); else return x; }
template <class T> RILL_INLINE auto imag(T x) { if constexpr (is_complex<T>) return x.imag(); else return T(0); }
template <class T> RILL_INLINE T conj(T x) { if constexpr (is_complex<T>) return std::conj(x); else return x; }
template <class T> RILL_INLINE auto abs(T x) { if constexpr (std::is_integral_v<T>) return x < 0 ? negate(x) : x; else return std::abs(x); }
template <class T> RILL_INLINE auto arg(T x) { return std::atan2(maths::imag(x), maths::real(x)); }
template <class T> RILL_INLINE bool isnan(T x) { return x != x; }
template <class T> RILL_INLINE bool isinf(T x) { return std::isinf(maths::real(x)) || std::isinf(maths::imag(x)); }
template <class T> RILL_INLINE bool isfinite(T x) { return std::isfinite(maths::real(x)) && std::isfinite(maths::imag(x)); }
template <class T> RILL_INLINE T inner_product(T a, T b) { return multiply(maths::conj(a), b); }
template <class T> RILL_INLINE auto squared_magnitude(T x) { if constexpr (is_complex<T>) return std::norm(x); else return x * x; }
// clang-format on

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
RILL_INLINE std::array<std::uint32_t, 4> philox(std::uint64_t counter, std::uint64_t key) {
  using std::uint32_t;
  std::array<uint32_t, 4> words{uint32_t(counter), uint32_t(counter >> 32), 0, 0};
  RILL_UNROLL for (uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t low = std::uint64_t{0xd2511f53} * words[0];
    const std::uint64_t high = std::uint64_t{0xcd9e8d57} * words[2];
    words = {uint32_t(high >> 32) ^ words[1] ^ (uint32_t(key) + round * 0x9e3779b9), uint32_t(high),
             uint32_t(low >> 32) ^ words[3] ^ (uint32_t(key >> 32) + round * 0xbb67ae85), uint32_t(low)};
  }
  return words;
}

/// An element takes its own bytes of Philox's output. Neighbours share a counter, which a thread computes once.
template <class T>
RILL_INLINE T random(std::uint64_t place, std::uint64_t seed) {
  if constexpr (is_complex<T>) {
    return {random<typename T::value_type>(2 * place, seed), random<typename T::value_type>(2 * place + 1, seed)};
  } else {
    const auto words = philox(place / (16 / sizeof(T)), seed);
    const std::uint32_t byte = std::uint32_t(place) * sizeof(T) % 16;
    const std::uint32_t first = byte < 8 ? words[0] : words[2], second = byte < 8 ? words[1] : words[3];
    const std::uint32_t low = (byte % 8 < 4 ? first : second) >> byte % 4 * 8;
    const std::uint64_t bits = std::uint64_t{second} << 32 | low;
    if constexpr (std::is_same_v<T, float>) {
      return static_cast<int>(low >> 8) * 0x1p-24f;
    } else if constexpr (std::is_same_v<T, double>) {
      return static_cast<std::int64_t>(bits >> 11) * 0x1p-53;
    } else {
      return T(std::is_same_v<T, bool> ? bits & 1 : bits);
    }
  }
}

/// atomic_add for every number type.
template <class T>
RILL_INLINE void accumulate(T& element, T value) {
  if constexpr (is_complex<T>) {
    auto* parts = reinterpret_cast<typename T::value_type*>(&element);
    atomic_add(parts[0], value.real());
    atomic_add(parts[1], value.imag());
  } else if constexpr (sizeof(T) >= 4) {
    atomic_add(element, value);
  } else {
    const auto address = reinterpret_cast<std::uint64_t>(&element);
    const int shift = 8 * (address % 4);
    const std::uint32_t mask = std::uint32_t{Word<sizeof(T)>(~0)} << shift;
    atomic_update(*reinterpret_cast<std::uint32_t*>(address - address % 4), [=](std::uint32_t word) {
      return (word & ~mask) | (((word & mask) + (static_cast<std::uint32_t>(value) << shift)) & mask);
    });
  }
}

}  // namespace rill::kernel::maths
