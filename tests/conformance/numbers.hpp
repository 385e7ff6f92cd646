#pragma once

// Checks on arrays of any number type.

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <vector>

#include "conformance/common.hpp"

namespace rill::test {

using Complex = std::complex<double>;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

template <class T>
inline constexpr T lowest = std::numeric_limits<T>::lowest();
template <class T>
inline constexpr T highest = std::numeric_limits<T>::max();

/// Whether `found` is within `epsilons` of `expected`, relative to it. With 0, the signs of zeros count too. NaN is
/// close to NaN.
template <class T>
bool is_close(T found, T expected, int epsilons) {
  if constexpr (std::is_integral_v<T>) {
    return found == expected;
  } else {
    using Real = decltype(std::abs(found));
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(expected)) return std::isnan(found);
      if (epsilons == 0 && std::signbit(found) != std::signbit(expected)) return false;
    }
    const Real allowed = epsilons * std::numeric_limits<Real>::epsilon() * std::abs(expected);
    return found == expected || (std::isfinite(allowed) && std::abs(found - expected) <= allowed);
  }
}

template <class T>
::testing::AssertionResult agree(const std::vector<T>& found, const std::vector<T>& expected, int epsilons = 0) {
  if (found.size() != expected.size()) {
    return ::testing::AssertionFailure() << "it has " << found.size() << " elements, not " << expected.size();
  }
  if (std::is_integral_v<T> && found == expected) return ::testing::AssertionSuccess();
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (is_close<T>(found[i], expected[i], epsilons)) continue;
    return ::testing::AssertionFailure() << "element " << i << " of " << found.size() << " is " << +found[i] << ", not "
                                         << +expected[i];
  }
  return ::testing::AssertionSuccess();
}

/// Whether an array or slice holds `expected`, in row-major order.
template <class A>
::testing::AssertionResult has(const A& array, const std::vector<typename A::value_type>& expected, int epsilons = 0) {
  return agree(array.to_vector(), expected, epsilons);
}

/// `formula(0)`, `formula(1)`, ...
template <class T, class Formula>
std::vector<T> tabulate(std::int64_t count, Formula formula) {
  std::vector<T> values(count);
  for (std::int64_t i = 0; i < count; ++i) values[i] = static_cast<T>(formula(i));
  return values;
}

/// Bits that look unrelated to those of the neighbouring numbers.
inline std::uint32_t scramble(std::uint64_t number) {
  number = (number + 1) * 0x9e3779b97f4a7c15;
  return static_cast<std::uint32_t>(((number ^ (number >> 31)) * 0xbf58476d1ce4e5b9) >> 32);
}

/// Numbers in [-1, 1] that use all their bits, so that any other rounding shows.
inline std::vector<float> rough(std::int64_t count, std::uint64_t salt = 0) {
  return tabulate<float>(count, [&](std::int64_t i) { return scramble(i + (salt << 32)) * 0x1p-31 - 1; });
}

/// Sizes around the blocks that kernels work in. Above 65,536 elements they take their vector paths.
inline constexpr std::int64_t awkward_sizes[] = {1, 3, 255, 2049, 8193, 70'001, RILL_SANITIZED ? 300'007 : 3'000'017};

}  // namespace rill::test
