#include "conformance/numbers.hpp"
#include "support/child.hpp"

namespace rill::test {
namespace {

using std::int64_t, std::uint32_t, std::uint64_t;

RILL_DEVICE_SUITE(Arange);

TEST_P(Arange, StopsBeforeItsEndInEitherDirection) {
  EXPECT_TRUE(holds(arange(70'001, device()), count_up(70'001)));
  EXPECT_TRUE(holds(arange(-3, 4, 3, device()), {-3, 0, 3}));
  EXPECT_TRUE(holds(arange(5, -1, -2, device()), {5, 3, 1}));
  EXPECT_TRUE(has(arange(1.0, 0.0, -0.25, device()), {1, 0.75, 0.5, 0.25}));
  EXPECT_TRUE(has(arange(0.0F, 1.1F, 0.5F, device()), {0, 0.5, 1}));
}

TEST_P(Arange, LeavesOutWhatRoundsToItsEnd) {
  EXPECT_EQ(arange(0.0F, 1.0F, 0.01F, device()).shape(), Shape{100});
  EXPECT_EQ(arange(0.0F, -0.3F, -0.1F, device()).shape(), Shape{3});
  EXPECT_EQ(arange(1.0, 1.3, 0.1, device()).shape(), Shape{3});
}

TEST_P(Arange, RefusesAnEndThatItsTypeCannotHold) {
  EXPECT_THROW_NAMING(arange(0, int64_t{3'000'000'000}, 1, device()), ShapeError, "does not fit");
  EXPECT_TRUE(holds(arange(0, int64_t{2}, 1, device()), {0, 1}));
}

TEST_P(Arange, IsEmptyIfItStepsAwayFromItsEnd) {
  EXPECT_EQ(arange(-2, device()).shape(), Shape{0});
  EXPECT_EQ(arange(3U, 1U, 1, device()).shape(), Shape{0});
  EXPECT_EQ(arange(0.0, 1.0, -1.0, device()).shape(), Shape{0});
}

TEST_P(Arange, IsExactAtTheEndsOfTheIntegerTypes) {
  constexpr uint64_t top = highest<uint64_t>;
  EXPECT_TRUE(has(arange(top, top - 3, -2, device()), {top, top - 2}));
  EXPECT_TRUE(has(arange(lowest<int64_t>, highest<int64_t>, highest<int64_t>, device()),
                  {lowest<int64_t>, -1, highest<int64_t> - 1}));
  EXPECT_TRUE(has(arange<std::int8_t>(-128, 127, 200, device()), {-128, 72}));
}

TEST_P(Arange, RefusesAStepOfZeroAndACountThatIsNotFinite) {
  EXPECT_THROW_NAMING(arange(0, 5, 0, device()), ShapeError, "arange", "sequence_test.cpp");
  EXPECT_THROW_NAMING(arange(0.0, 5.0, 0.0, device()), ShapeError, "arange");
  EXPECT_THROW_NAMING(arange(infinity, device()), ShapeError, "arange");
  EXPECT_THROW_NAMING(arange(not_a_number, device()), ShapeError, "arange");
  EXPECT_THROW_NAMING(arange(1e300, device()), ShapeError, "arange");
  EXPECT_THROW_NAMING(arange(highest<uint64_t>, device()), ShapeError, "arange");
}

RILL_DEVICE_SUITE(Linspace);

TEST_P(Linspace, IsEvenAndHitsBothEndsExactly) {
  EXPECT_TRUE(has(linspace(1.0, -1.0, 5, device()), {1, 0.5, 0, -0.5, -1}));
  for (const int count : {2, 50, 70'001}) {
    const std::vector<float> found = linspace(0.1F, 0.7F, count, device()).to_vector();
    EXPECT_TRUE(agree(found, tabulate<float>(count, [&](int i) { return 0.1 + 0.6 * i / (count - 1); }), 4));
    EXPECT_EQ(found.front(), 0.1F);
    EXPECT_EQ(found.back(), 0.7F);
  }
}

TEST_P(Linspace, TakesCountsOfOneAndZeroAndRefusesLess) {
  EXPECT_TRUE(has(linspace(2.0, 3.0, 1, device()), {2}));
  EXPECT_TRUE(has(linspace(2.0, 3.0, 0, device()), {}));
  EXPECT_THROW_NAMING(linspace(2.0, 3.0, -1, device()), ShapeError, "-1");
}

/// A word of the output of Philox4x32-10, from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3".
uint32_t philox(uint64_t place, uint64_t seed) {
  uint32_t counter[] = {static_cast<uint32_t>(place / 4), static_cast<uint32_t>(place / 4 >> 32), 0, 0};
  uint32_t key[] = {static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32)};
  for (int round = 0; round < 10; ++round) {
    const uint64_t first = uint64_t{0xd2511f53} * counter[0];
    const uint64_t second = uint64_t{0xcd9e8d57} * counter[2];
    counter[0] = static_cast<uint32_t>(second >> 32) ^ counter[1] ^ key[0];
    counter[1] = static_cast<uint32_t>(second);
    counter[2] = static_cast<uint32_t>(first >> 32) ^ counter[3] ^ key[1];
    counter[3] = static_cast<uint32_t>(first);
    key[0] += 0x9e3779b9;
    key[1] += 0xbb67ae85;
  }
  return counter[place % 4];
}

RILL_DEVICE_SUITE(RandomNumbers);

TEST_P(RandomNumbers, ArePhiloxOfThePlaceAndTheSeedWhateverTheShape) {
  EXPECT_TRUE(has(random<uint32_t>({4}, 0, device()), {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_TRUE(has(random<uint64_t>({2}, 0, device()), {0xe169c58d'6627e8d5, 0x9b00dbd8'bc57ac4c}));
  EXPECT_TRUE(
      has(random<std::uint8_t>({10}, 0, device()), {0xd5, 0xe8, 0x27, 0x66, 0x8d, 0xc5, 0x69, 0xe1, 0x4c, 0xac}));
  constexpr uint64_t seed = 0x0123'4567'89ab'cdef;
  for (const Shape shape : {Shape{5}, Shape{2, 3, 4}, Shape{7, 10'001}}) {
    const auto expected = tabulate<uint32_t>(shape.size(), [](int64_t i) { return philox(i, seed); });
    EXPECT_TRUE(has(random<uint32_t>(shape, seed, device()), expected)) << shape;
  }
}

TEST_P(RandomNumbers, AreTheSameWhenFusedWithRowsOfAnyLength) {
  if (!runs_with({"RILL_FUSION=wait"})) return;
  const auto table = zeros<uint32_t>({9, 8}, device());
  const auto expected = tabulate<uint32_t>(63, [](int64_t i) { return philox(i, 7); });
  EXPECT_TRUE(has(random<uint32_t>({9, 7}, 7, device()) + table.slice_axis(1, 0, 7), expected));
  EXPECT_EQ(max(random<uint32_t>({63}, 7, device())).item(), std::ranges::max(expected));
}

/// Checks that each tenth of [0, 1) gets its share, to five standard deviations, and that nothing falls outside.
void expect_uniform(const std::vector<double>& values) {
  Ints counts(10);
  for (const double value : values) {
    ASSERT_TRUE(value >= 0 && value < 1) << value;
    ++counts[static_cast<int>(value * 10)];
  }
  const double share = 0.1 * static_cast<double>(values.size());
  for (const int count : counts) EXPECT_NEAR(count, share, 5 * std::sqrt(0.9 * share));
}

template <class T>
void check_random(Device device, Device other, double (*to_fraction)(T)) {
  constexpr int count = 20'000;
  const std::vector<T> values = random<T>({count}, 42, device).to_vector();
  EXPECT_TRUE(has(random<T>({count}, 42, other), values));
  expect_uniform(tabulate<double>(count, [&](int i) { return to_fraction(values[i]); }));
}

TEST_P(RandomNumbers, AreUniformAndTheSameOnEveryDevice) {
  check_random<float>(device(), other_device(), [](float x) -> double { return x; });
  check_random<double>(device(), other_device(), [](double x) { return x; });
  check_random<int64_t>(device(), other_device(), [](int64_t x) { return static_cast<double>(x) * 0x1p-64 + 0.5; });
  check_random<Complex>(device(), other_device(), [](Complex z) { return z.real(); });
  check_random<Complex>(device(), other_device(), [](Complex z) { return std::fmod(1 + z.imag() - z.real(), 1); });
  EXPECT_NEAR(static_cast<double>(sum(random<bool>({10'000}, 42, device())).item()), 5000, 250);
}

}  // namespace
}  // namespace rill::test
