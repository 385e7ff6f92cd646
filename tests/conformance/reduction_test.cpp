#include "conformance/numbers.hpp"

namespace rill::test {
namespace {

using std::int64_t;

RILL_DEVICE_SUITE(Reductions);

TEST_P(Reductions, OfNothingGiveTheirIdentity) {
  const auto nothing = empty<double>({0}, device());
  EXPECT_TRUE(has(sum(nothing), {0}));
  EXPECT_TRUE(has(prod(nothing), {1}));
  EXPECT_TRUE(has(dot(nothing, nothing), {0}));
  EXPECT_TRUE(has(norm(nothing), {0}));
  EXPECT_FALSE(any(nothing).item());
  EXPECT_TRUE(all(nothing).item());
  const auto no_rows = empty<double>({0, 2}, device());
  EXPECT_TRUE(has(prod(no_rows, 0), {1, 1}));
  EXPECT_EQ(sum(no_rows, 1).shape(), Shape{0});
  EXPECT_EQ(min(no_rows, 1).shape(), Shape{0});
}

TEST_P(Reductions, WithNoIdentityRefuseNothing) {
  const auto no_rows = empty<double>({0, 2}, device());
  EXPECT_THROW_NAMING(min(no_rows), ShapeError, "min", "[0, 2]", "reduction_test.cpp");
  EXPECT_THROW_NAMING(max(no_rows, 0), ShapeError, "max", "[0, 2]");
  EXPECT_THROW_NAMING(argmin(no_rows, 0), ShapeError, "argmin");
  EXPECT_THROW_NAMING(argmax(no_rows), ShapeError, "argmax");
}

TEST_P(Reductions, RefuseAnAxisThatTheArrayLacks) {
  EXPECT_THROW_NAMING(sum(counting({4, 3}, device()), 2), ShapeError, "sum", "axis 2", "[4, 3]");
  EXPECT_THROW_NAMING(sum(counting({4, 3}, device()), -3), ShapeError, "sum", "-3");
  EXPECT_THROW_NAMING(norm(counting({}, device()), 0), ShapeError, "norm");
}

TEST_P(Reductions, SpreadNanFromAnyPlaceAndFindTheFirst) {
  constexpr int size = 70'001;
  for (const int place : {0, 1, 8192, size - 2}) {
    auto a = ones<double>({size}, device());
    a.slice(2, 3) = infinity;
    a.slice(3, 4) = -infinity;
    a.slice(place, size, size - 1 - place) = not_a_number;
    EXPECT_TRUE(has(min(a), {not_a_number})) << place;
    EXPECT_TRUE(has(max(a), {not_a_number})) << place;
    EXPECT_TRUE(has(prod(a), {not_a_number})) << place;
    EXPECT_EQ(argmin(a).item(), place);
    EXPECT_EQ(argmax(a).item(), place);
    EXPECT_TRUE(all(a).item());
  }
  const auto table = array(std::vector{1.0, not_a_number, 3.0, 4.0}, {2, 2}, device());
  EXPECT_TRUE(has(sum(table, 0), {4, not_a_number}));
  EXPECT_TRUE(has(max(table, 1), {not_a_number, 4}));
}

TEST_P(Reductions, FindValuesAtTheEndsOfTheirType) {
  const auto tops = full<double>({300}, infinity, device());
  EXPECT_EQ(min(tops).item(), infinity);
  EXPECT_EQ(argmin(tops).item(), 0);
  const auto bottoms = full<int>({300}, lowest<int>, device());
  EXPECT_EQ(max(bottoms).item(), lowest<int>);
  EXPECT_EQ(argmax(bottoms).item(), 0);
}

TEST_P(Reductions, SeeTheFirstAndTheLastElement) {
  for (const int64_t size : awkward_sizes) {
    for (const int64_t place : {int64_t{0}, size - 1}) {
      auto a = zeros<int>({size}, device());
      EXPECT_FALSE(any(a).item());
      a.slice(place, place + 1) = 1;
      EXPECT_TRUE(any(a).item()) << place << " of " << size;
      EXPECT_EQ(argmax(a).item(), place);
    }
  }
}

TEST_P(Reductions, SumNarrowIntegersIn64Bits) {
  EXPECT_EQ(sum(full<std::uint8_t>({70'001}, 255, device())).item(), 255 * 70'001);
  EXPECT_EQ(sum(full<bool>({1000}, true, device())).item(), 1000);
  const auto large = full<int>({2}, highest<int>, device());
  EXPECT_EQ(dot(large, large).item(), int64_t{2} * highest<int> * highest<int>);
}

TEST_P(Reductions, OfComplexNumbersConjugateTheFirstOperandOfDot) {
  const auto a = array<Complex>({{1, 2}, {2, -4}}, device());
  const auto b = array<Complex>({{0, 1}, {1, 0}}, device());
  EXPECT_TRUE(has(sum(a), {{3, -2}}));
  EXPECT_TRUE(has(prod(a), {{10, 0}}));
  EXPECT_TRUE(has(dot(a, b), {{4, 5}}));
  EXPECT_TRUE(has(norm(a), {5}));
}

RILL_DEVICE_SUITE(FloatSums);

TEST_P(FloatSums, HaveTheSameBitsWhereverTheValuesLie) {
  for (const int64_t size : awkward_sizes) {
    const auto aligned = array(rough(size), device());
    const float total = sum(aligned).item();
    const float squares = dot(aligned, aligned).item();
    auto room = empty<float>({2 * size + 3}, device());
    for (const auto [low, step] : {std::array{0, 1}, {1, 1}, {2, 1}, {3, 2}}) {
      auto moved = room.slice(low, low + size * step, step);
      moved = aligned;
      EXPECT_TRUE(has(sum(moved), {total})) << size << " from " << low;
      EXPECT_TRUE(has(dot(aligned, moved), {squares})) << size << " from " << low;
    }
  }
}

TEST_P(FloatSums, OfAMatrixHaveTheSameBitsHoweverItIsStored) {
  for (const Shape shape : {Shape{31, 12}, Shape{300, 260}, Shape{9001, 8}}) {
    const auto plain = array(rough(shape.size()), shape, device());
    const Array<float> turned = plain.transpose();
    auto room = empty<float>({shape[0], shape[1] + 1}, device());
    auto padded = room.slice_axis(1, 1, shape[1] + 1);
    padded = plain;
    for (const auto axis : {std::optional<int>(), std::optional(0), std::optional(1)}) {
      const std::vector<float> expected = sum(plain, axis).to_vector();
      EXPECT_TRUE(has(sum(turned.transpose(), axis), expected)) << shape << " along axis " << axis.value_or(-1);
      EXPECT_TRUE(has(sum(padded, axis), expected)) << shape << " along axis " << axis.value_or(-1);
    }
  }
}

TEST_P(FloatSums, OfAHundredMillionValuesAreAsAccurateAsPairwiseOnes) {
  if (RILL_SANITIZED || device().kind() == "sim") GTEST_SKIP() << "too large for this build or device";
  constexpr int size = 100'000'000;
  constexpr double pairwise_bound = 27 * 0x1p-24;  // One rounding at each level of the tree.
  auto a = random<float>({size}, 1, device());
  const double exact = sum(cast<double>(a)).item();
  EXPECT_NEAR(exact / size, 0.5, 1e-3);
  EXPECT_NEAR(sum(a).item() / exact, 1, pairwise_bound);
  a.fill(0.1F);  // Equal values round the same way, so their errors add up.
  EXPECT_NEAR(sum(a).item() / (double{0.1F} * size), 1, pairwise_bound);
  EXPECT_NEAR(sum(a.reshape({-1, 4}), 0).to_vector()[3] / (double{0.1F} * size / 4), 1, pairwise_bound);
}

RILL_DEVICE_SUITE(ReductionResults);

TEST_P(ReductionResults, FeedLaterKernelsWithNoWait) {
  auto a = counting({3}, device());
  Gate gate;
  gate.hold<View<int>>(a, [](const View<int>& view) { view[0] = 7; });
  const auto most = max(a);
  EXPECT_EQ(most.shape(), Shape{});
  auto out = a - most;
  add(out, most);
  add_indices(Range{3}, a, out, most);
  gate.open();
  EXPECT_TRUE(holds(a, {7, 8, 16}));
}

RILL_KERNEL(laplacian, (int64_t i, rill::View<double> q, rill::View<const double> p),
            { q[i] = 2 * p[i] - (i > 0 ? p[i - 1] : 0) - (i + 1 < p.size() ? p[i + 1] : 0); });

TEST_P(ReductionResults, DriveConjugateGradientsToTheSolution) {
  constexpr int n = 200;
  constexpr int limit = n;
  constexpr double tolerance = 1e-20;
  auto x = zeros<double>({n}, device());
  auto r = ones<double>({n}, device());
  auto p = r;
  auto q = r;

  auto rr = rill::dot(r, r);
  for (int k = 0; k < limit && rr.item() > tolerance; ++k) {
    laplacian(rill::Range{n}, q, p);
    auto alpha = rr / rill::dot(p, q);
    x += alpha * p;
    r -= alpha * q;
    auto next = rill::dot(r, r);
    p = r + (next / rr) * p;
    rr = next;
  }

  EXPECT_LE(rr.item(), tolerance);
  EXPECT_TRUE(has(x, tabulate<double>(n, [](int i) { return 0.5 * (i + 1) * (n - i); }), 10'000));
}

RILL_KERNEL(double_each, (int64_t i, rill::View<int64_t> a), {
  a[i] *= 2;
  return a[i] - 5;
});
RILL_KERNEL(read_cell, (rill::Index<2> i, rill::View<const float, 2> a), { return a[i]; });

RILL_DEVICE_SUITE(ReducingKernels);

TEST_P(ReducingKernels, RunEachIndexOnceAndReduceWhatItReturns) {
  for (const int64_t size : awkward_sizes) {
    auto a = arange(size, device());
    EXPECT_EQ(double_each.sum(Range{size}, a).item(), size * (size - 6));
    EXPECT_EQ(double_each.min(Range{size}, a).item(), -5);
    EXPECT_EQ(double_each.max(Range{size}, a).item(), 8 * (size - 1) - 5);
    double_each(Range{size}, a);
    EXPECT_EQ(sum(a).item(), 8 * size * (size - 1));
  }
}

TEST_P(ReducingKernels, SumFloatsOverSeveralAxesToTheSameBitsHoweverTheyAreStored) {
  for (const Shape shape : {Shape{3, 85}, Shape{301, 257}}) {
    const auto a = array(rough(shape.size()), shape, device());
    const Array<float> turned = a.transpose();
    const Range range{shape[0], shape[1]};
    const float total = read_cell.sum(range, a).item();
    EXPECT_NEAR(total, sum(a).item(), 1e-3) << shape;
    EXPECT_TRUE(has(read_cell.sum(range, turned.transpose()), {total})) << shape;
  }
}

TEST_P(ReducingKernels, OverAnEmptyRangeSumToZeroAndHaveNoLeast) {
  auto a = ones<int64_t>({1}, device());
  EXPECT_EQ(double_each.sum(Range{0}, a).item(), 0);
  EXPECT_THROW_NAMING(double_each.min(Range{0}, a), ShapeError, "double_each");
}

RILL_DEVICE_SUITE(CountsOnTheDevice);

TEST_P(CountsOnTheDevice, LimitARangeAndAreClampedToIt) {
  for (const int64_t size : {6, 70'001}) {
    for (const int64_t count : {lowest<int64_t>, int64_t{0}, size - 2, size + 1, (int64_t{1} << 32) + 1}) {
      const auto range = Range{size}.first(full<int64_t>({}, count, device()));
      const int64_t run = std::clamp<int64_t>(count, 0, size);
      auto a = ones<int64_t>({size + 2}, device());
      double_each(range, a);
      EXPECT_EQ(double_each.sum(range, a).item(), -run) << count << " of " << size;
      EXPECT_EQ(double_each.min(range, a).item(), run > 0 ? 3 : highest<int64_t>);
      EXPECT_EQ(double_each.max(range, a).item(), run > 0 ? 11 : lowest<int64_t>);
      EXPECT_TRUE(has(a, tabulate<int64_t>(size + 2, [&](int64_t i) { return i < run ? 16 : 1; })));
    }
  }
}

TEST_P(CountsOnTheDevice, AreReadInProgramOrderWithNoWait) {
  auto count = zeros<int64_t>({1}, device());
  auto a = ones<int64_t>({3}, device());
  Gate gate;
  gate.hold<View<int64_t>>(count, [](const View<int64_t>& view) { view[0] = 2; });
  double_each(Range{3}.first(count), a);
  count.fill(3);
  gate.open();
  EXPECT_TRUE(has(a, {2, 2, 1}));
}

TEST_P(CountsOnTheDevice, MustBeOneElement) {
  auto a = ones<int64_t>({3}, device());
  EXPECT_THROW_NAMING(double_each(Range{3}.first(ones<int64_t>({2}, device())), a), ShapeError, "double_each", "[2]");
}

}  // namespace
}  // namespace rill::test
