#include "harness/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <stdexcept>

namespace bench {
namespace {

template <class T>
void check_elements(const std::vector<T>& actual, const std::vector<T>& expected, double tolerance) {
  if (actual.size() != expected.size()) {
    throw std::runtime_error(fmt::format("mismatch: {} elements, expected {}", actual.size(), expected.size()));
  }
  double largest = 0;
  for (const T value : expected) largest = std::max(largest, std::abs(static_cast<double>(value)));
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double error = std::abs(static_cast<double>(actual[i]) - static_cast<double>(expected[i]));
    if (std::isnan(error) || error > tolerance * largest) {
      throw std::runtime_error(fmt::format("mismatch: element {} is {}, expected {}", i, actual[i], expected[i]));
    }
  }
}

template <class Distribution>
auto random_values(std::int64_t count, std::uint32_t seed, Distribution distribution) {
  std::mt19937 random(seed);
  std::vector<typename Distribution::result_type> values(static_cast<std::size_t>(count));
  for (auto& value : values) value = distribution(random);
  return values;
}

}  // namespace

void check_values(const Values& actual, const Values& expected, double tolerance) {
  if (actual.index() != expected.index()) throw std::runtime_error("mismatch: the result has another element type");
  std::visit([&]<class Vector>(const Vector& values) { check_elements(std::get<Vector>(actual), values, tolerance); },
             expected);
}

std::vector<std::uint32_t> random_words(std::int64_t count, std::uint32_t seed) {
  return random_values(count, seed, std::uniform_int_distribution<std::uint32_t>());
}

std::vector<float> random_floats(std::int64_t count, std::uint32_t seed) {
  return random_values(count, seed, std::uniform_real_distribution<float>(-1, 1));
}

}  // namespace bench
