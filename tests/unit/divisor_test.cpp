#include <gtest/gtest.h>

#include <random>

#include "base/function.hpp"

namespace rill::detail {
namespace {

constexpr std::int64_t largest_index = (std::int64_t{1} << 31) - 1;

/// In 32 bits, as kernels compute it.
std::int64_t quotient(const Divisor& divisor, std::uint32_t n) {
  return (static_cast<std::uint32_t>(std::uint64_t{n} * divisor.multiplier >> 32) + n) >> divisor.shift;
}

/// The formula's error grows with n, and shows first on either side of a multiple.
void check_edges(std::int64_t extent) {
  if (extent < 1 || needs_wide_indices(extent)) return;
  const Divisor divisor = make_divisor(extent);
  const std::int64_t last_multiple = largest_index / extent * extent;
  for (const std::int64_t n : {std::int64_t{0}, extent - 1, extent, last_multiple - 1, last_multiple, largest_index}) {
    ASSERT_EQ(quotient(divisor, n), n / extent) << n << " / " << extent;
  }
}

TEST(Divisor, DividesExactlyAtTheEdges) {
  std::mt19937 random(1);
  for (std::int64_t extent = 1; extent <= 10'000 && !HasFailure(); ++extent) {
    check_edges(extent);
    check_edges(random() % largest_index);
  }
  for (int bit = 0; bit < 31; ++bit) {
    for (const int beside : {-1, 0, 1}) check_edges((std::int64_t{1} << bit) + beside);
  }
  check_edges(largest_index + 1 - (1 << 20));
}

TEST(Divisor, KeepsAnExtentThatNeedsWideIndices) {
  EXPECT_TRUE(needs_wide_indices(largest_index));
  EXPECT_EQ(make_divisor(std::int64_t{1} << 40).extent, std::int64_t{1} << 40);
}

}  // namespace
}  // namespace rill::detail
