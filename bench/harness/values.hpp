#pragma once

#include <cstdint>
#include <variant>
#include <vector>

namespace bench {

/// A side's result.
using Values = std::variant<std::vector<std::uint32_t>, std::vector<float>, std::vector<double>>;

/// Throws, naming the first wrong element, unless every element is within `tolerance` times the largest expected
/// magnitude. NaN never passes.
void check_values(const Values& actual, const Values& expected, double tolerance = 0);

/// Uniform over all 32-bit values. Equal seeds give equal data.
std::vector<std::uint32_t> random_words(std::int64_t count, std::uint32_t seed);

/// Uniform in [-1, 1). Equal seeds give equal data.
std::vector<float> random_floats(std::int64_t count, std::uint32_t seed);

}  // namespace bench
