#include <cmath>
#include <complex>
#include <cstdint>
#include <numeric>

#include "conformance/common.hpp"

namespace rill::test {
namespace {

RILL_DEVICE_SUITE(Maps);

RILL_MAP(keep_odd, (rill::Out<int> odd, int& x), {
  if (x % 2 == 0) return;
  odd = x;
  x = -x;
});
RILL_MAP_TEMPLATE(power, (class T, int N), (T, N), (T & x), {
  const T base = x;
  for (int i = 1; i < N; ++i) x *= base;
});
RILL_MAP(maths, (rill::Out<double> out, double x, int which), {
  const double results[] = {std::sqrt(x),     std::exp(x),       std::log(x),       std::sin(x),
                            std::cos(x),      std::tanh(x),      std::pow(x, 1.5),  std::atan2(x, 2.0),
                            std::floor(x),    std::abs(-x),      std::fma(x, x, x), std::min(x, 1.0),
                            std::max(x, 1.0), std::fmod(x, 1.0), std::erf(x),       std::sqrt(static_cast<float>(x))};
  out = std::isnan(x) ? std::numeric_limits<double>::max() : results[which];
});

TEST_P(Maps, ReachEveryElementAtAnySizeAndOffset) {
  for (const int size : {1, 7, 33, 257, 4099, 300'001}) {
    auto a = counting({size + 2}, device());
    add(a.slice(1, size + 1), 1);
    Ints expected = count_up(size + 2, 1);
    expected.front() = 0;
    expected.back() = size + 1;
    EXPECT_TRUE(holds(a, expected));
  }
}

TEST_P(Maps, BroadcastWhatTheyOnlyRead) {
  auto table = empty<int>({2, 3}, device());
  combine(table, counting({2, 1}, device()), counting({3}, device()));
  EXPECT_TRUE(holds(table, {0, 1, 2, 10, 11, 12}));
  combine(table, full<int>({}, 4, device()), short{2});
  EXPECT_TRUE(holds_only(table, 42));
}

TEST_P(Maps, ReadAllTheirInputsFirst) {
  constexpr int size = 200'000;
  auto a = ones<int>({size}, device());
  add(a.slice(1, size), a.slice(0, size - 1));
  EXPECT_TRUE(holds_only(a.slice(1, size), 2));
  add(a, a.slice(0, 1));
  add(a, a);
  EXPECT_TRUE(holds_only(a.slice(1, size), 6));
}

TEST_P(Maps, ReadTheOldValueOfWhatTheyOverwrite) {
  auto a = counting({3}, device());
  combine(a, a, a);
  EXPECT_TRUE(holds(a, {0, 11, 22}));
}

TEST_P(Maps, ZeroAnOutElementAndKeepAMutableOneThatTheBodyLeavesAlone) {
  auto odd = full<int>({4}, 9, device());
  auto x = counting({4}, device());
  keep_odd(odd, x);
  EXPECT_TRUE(holds(odd, {0, 1, 0, 3}));
  EXPECT_TRUE(holds(x, {0, -1, 2, -3}));
}

TEST_P(Maps, TemplatesTakeTypesAndConstants) {
  auto a = counting({3}, device());
  auto b = full<double>({}, 0.5, device());
  power<int, 2>(a);
  power<int, 3>(a);
  power<double, 3>(b);
  EXPECT_TRUE(holds(a, {0, 1, 64}));
  EXPECT_EQ(b.item(), 0.125);
}

TEST_P(Maps, OptionsKeepExactResults) {
  auto a = counting({1500}, device());
  add.with({.block_size = 32})(a, 1);
  add.with({.block_size = 1024, .fast_math = true})(a, 1);
  EXPECT_TRUE(holds(a, count_up(1500, 2)));
}

using std::abs;  // Only the host sees this.

RILL_MAP(both_magnitudes, (rill::Out<double> a, rill::Out<double> b, std::complex<double> z), {
  a = abs(z.real()) + std::sqrt(1.0 - z * z).imag();
  b = a;
});

TEST_P(Maps, MeanWhatTheirBodyMeansOnTheHost) {
  auto a = zeros<double>({1}, device()), b = zeros<double>({1}, device());
  both_magnitudes(a, b, std::complex(1.25, 0.0));
  EXPECT_EQ(b.item(), 1.25 - 0.75);
}

TEST_P(Maps, WithFastMathAreNotFused) {
  const auto loose = add.with({.fast_math = true});
  auto a = zeros<int>({1500}, device());
  const Graph both = device().record([&] { loose(a, 1), loose(a, 1); });
  sync();
  const std::uint64_t before = device().statistics().launches;
  for (int pass = 0; pass < 3; ++pass) both.launch().get();
  EXPECT_EQ(device().statistics().launches - before, 6U);
}

TEST_P(Maps, NeverContractAProductAndASum) {
  constexpr float x = 1 + 0x1p-12F;  // The last term of its square, 2^-24, survives only in a fused multiply-add.
  auto a = full<float>({67}, x, device());
  multiply_add(a, x, -(1 + 0x1p-11F));
  EXPECT_EQ(a.to_vector(), std::vector<float>(67, 0));
}

TEST_P(Maps, HaveTheUsualMathsFunctions) {
  constexpr int functions = 16;
  auto results = empty<double>({functions}, device());
  maths(results, 2.25, counting({functions}, device()));
  const auto found = results.to_vector();
  for (int which = 0; which < functions; ++which) {
    double expected = 0;
    rill_body_maths(Out<double>(expected), 2.25, which);
    EXPECT_NEAR(found[which], expected, 1e-14) << which;
  }
}

RILL_DEVICE_SUITE(IndexKernels);

RILL_KERNEL(transpose, (rill::Index<2> i, rill::OutView<int, 2> out, rill::View<const int, 2> in),
            { out[i] = in(i[1], i[0]); });
RILL_KERNEL(write_digits, (rill::Index<3> i, rill::View<int, 3> out),
            { out[i] = static_cast<int>(1000 * out.extent(2) + 100 * i[0] + 10 * i[1] + i[2]); });

RILL_SHARED(struct Motion {
  rill::View<int> position;
  rill::View<const int> velocity;
});
RILL_SHARED(struct World {
  char tag;
  Motion motion;
  int step;
});
RILL_KERNEL(advance, (std::int64_t i, World world),
            { world.motion.position[i] += world.step * world.motion.velocity[i]; });

RILL_KERNEL(tally, (std::int64_t i, rill::View<int> ints, rill::View<std::int64_t> wide, rill::View<double> real), {
  const int value = static_cast<int>(i);
  rill::atomic_add(ints[0], 1);
  rill::atomic_min(ints[1], -value);
  rill::atomic_max(ints[2], value);
  rill::atomic_or(ints[3], 1 << value % 8);
  rill::atomic_and(ints[3], 0xff);
  rill::atomic_xor(ints[4], value);
  if (rill::atomic_compare_exchange(ints[5], 0, 7) == 0) rill::atomic_add(ints[6], 1);
  if (rill::atomic_exchange(ints[7], 8) == 0) rill::atomic_add(ints[6], 1);
  rill::atomic_add(wide[0], i << 20);
  rill::atomic_add(real[0], 0.5);
});

TEST_P(IndexKernels, RunOnceForEachIndexAndKeepTheOtherElements) {
  auto out = full<int>({8}, -1, device());
  add_indices(Range{3}, out.slice(1, 8, 2), counting({9}, device()).slice(0, 9, 3), 10);
  EXPECT_TRUE(holds(out, {-1, 0, -1, 13, -1, 26, -1, -1}));
}

TEST_P(IndexKernels, ReadBeforeALaterOneWrites) {
  // Heavy kernels that share no written array take different lanes.
  constexpr int size = 1 << 17;
  auto source = zeros<int>({size}, device());
  auto copy = empty<int>({size}, device());
  const auto one = ones<int>({size}, device());
  for (int pass = 0; pass < 20; ++pass) {
    source.fill(0);
    rill::sync();
    add_indices(Range{size}, copy, source, 0);
    add_indices(Range{size}, source, one, 0);
    ASSERT_TRUE(holds_only(copy, 0));
  }
}

TEST_P(IndexKernels, TakeRangesOfRankTwo) {
  for (const Shape& shape : {Shape{3, 2}, Shape{70'000, 2}, Shape{2, 70'000}}) {
    auto turned = empty<int>({shape[1], shape[0]}, device());
    auto back = empty<int>(shape, device());
    transpose(Range{shape[1], shape[0]}, turned, counting(shape, device()));
    transpose(Range{shape[0], shape[1]}, back, turned);
    EXPECT_EQ(turned.select(0, 0).select(0, 1).item(), shape[1]);
    EXPECT_TRUE(holds(back, count_up(shape.size())));
  }
}

TEST_P(IndexKernels, TakeRangesOfRankThree) {
  auto a = zeros<int>({2, 2, 3}, device());
  write_digits(Range{2, 0, 3}, a);
  write_digits(Range{2, 2, 2}, a.slice_axis(2, 0, 3, 2));
  EXPECT_TRUE(holds(a, {2000, 0, 2001, 2010, 0, 2011, 2100, 0, 2101, 2110, 0, 2111}));
  auto large = zeros<int>({7, 9, 37}, device());
  write_digits(Range{7, 9, 37}, large);
  Ints expected(large.size());
  for (int at = 0; at < large.size(); ++at) expected[at] = 37'000 + at / 333 * 100 + at / 37 % 9 * 10 + at % 37;
  EXPECT_TRUE(holds(large, expected));
}

TEST_P(IndexKernels, ReadAValueFromAnArrayOfOneElement) {
  auto a = zeros<int>({3}, device());
  auto gain = full<int>({}, 2, device());
  add(gain, 1);
  add_indices(Range{3}, a, a, gain);
  add(gain, 1);
  EXPECT_TRUE(holds(a, {0, 3, 6}));
}

TEST_P(IndexKernels, TakeDisjointOrIdenticalViewsOfOneArray) {
  auto a = counting({4}, device());
  add_indices(Range{2}, a.slice(0, 4, 2), a.slice(1, 4, 2), 0);
  add_indices(Range{4}, a, a, 10);
  EXPECT_TRUE(holds(a, {1, 11, 23, 33}));
}

TEST_P(IndexKernels, DependOnTheViewsInsideAStruct) {
  auto position = zeros<int>({3}, device());
  auto velocity = counting({6}, device());
  const World world{'w', {position, velocity.slice(0, 6, 2)}, 10};
  Gate gate;
  gate.hold(velocity);
  add(velocity, 1);
  advance(Range{3}, world);
  velocity.fill(0);
  EXPECT_FALSE(position.ready().ready());
  gate.open();
  EXPECT_TRUE(holds(position, {10, 30, 50}));
}

TEST_P(IndexKernels, AViewKeepsItsArrayAlive) {
  auto position = zeros<int>({2}, device());
  const World world{'w', {position, full<int>({2}, 4, device())}, 2};
  advance(Range{2}, world);
  add_indices(Range{2}, world.motion.position, position, 1);
  EXPECT_TRUE(holds(position, {8, 9}));
}

TEST_P(IndexKernels, AtomicsLoseNoUpdate) {
  constexpr int n = (1 << 17) + 1;
  auto ints = zeros<int>({8}, device());
  auto wide = zeros<std::int64_t>({1}, device());
  auto real = zeros<double>({1}, device());
  tally(Range{n}, ints, wide, real);
  EXPECT_TRUE(holds(ints, {n, 1 - n, n - 1, 0xff, n - 1, 7, 2, 8}));
  EXPECT_EQ(wide.item(), (std::int64_t{n} * (n - 1) / 2) << 20);
  EXPECT_EQ(real.item(), n / 2.0);
}

}  // namespace
}  // namespace rill::test
