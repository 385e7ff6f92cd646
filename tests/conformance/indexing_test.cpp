#include <rill/sim.hpp>

#include "conformance/numbers.hpp"

namespace rill::test {
namespace {

using std::int64_t;

RILL_DEVICE_SUITE(Gather);

TEST_P(Gather, TakesElementsInTheShapeOfItsIndices) {
  const auto from = array(count_up(5, 10), device());
  const auto indices = array(Ints{4, 0, 4, 2}, {2, 2}, device());
  EXPECT_EQ(gather(from, indices).shape(), (Shape{2, 2}));
  EXPECT_TRUE(holds(gather(from, indices), {14, 10, 14, 12}));
  EXPECT_TRUE(holds(gather(from, indices.transpose()), {14, 14, 10, 12}));
  EXPECT_TRUE(holds(gather(from.slice(1, 5, 2), array<std::uint8_t>({1, 0}, device())), {13, 11}));
  EXPECT_EQ(gather(from, argmax(from)).item(), 14);
  EXPECT_EQ(gather(from.slice(0, 0), counting({0}, device())).shape(), Shape{0});
}

TEST_P(Gather, TakesWholeRowsOfAnyElementType) {
  const auto table = counting({3, 2}, device());
  const auto rows = gather(table, array({2, 0}, device()));
  EXPECT_EQ(rows.shape(), (Shape{2, 2}));
  EXPECT_TRUE(holds(rows, {4, 5, 0, 1}));
  EXPECT_TRUE(holds(gather(table.transpose(), array({1}, device())), {1, 3, 5}));
  using Colour = std::array<std::uint8_t, 3>;
  const auto colours = array<Colour>({{1, 2, 3}, {4, 5, 6}}, device());
  EXPECT_TRUE(gather(colours, array({1}, device())).item() == (Colour{4, 5, 6}));
}

TEST_P(Gather, PermutesAnArrayInPlace) {
  constexpr int size = 70'001;
  const Ints order = tabulate<int>(size, [](int i) { return i * 101 % size; });
  auto a = counting({size}, device());
  a = gather(a, array(order, device()));
  EXPECT_TRUE(holds(a, order));
}

RILL_DEVICE_SUITE(ScatterAdd);

TEST_P(ScatterAdd, AddsEveryRepeatOfAnIndex) {
  constexpr int size = 210'000;
  const auto indices = array(tabulate<int>(size, [](int i) { return i % 3; }), device());
  auto counts = ones<int>({4}, device());
  scatter_add(counts, indices, indices);
  scatter_add(counts, indices, 1);
  EXPECT_TRUE(holds(counts, {70'001, 140'001, 210'001, 1}));
}

template <class T>
void check_scatter_add(Device device, T value, T thrice) {
  auto to = zeros<T>({4}, device);
  scatter_add(to, array({1, 2, 1, 1}, device), value);
  EXPECT_TRUE(has(to, {T{}, thrice, value, T{}}));
}

TEST_P(ScatterAdd, AddsEveryKindOfNumberAndLeavesItsNeighboursAlone) {
  check_scatter_add<std::uint8_t>(device(), 200, 88);
  check_scatter_add<std::int16_t>(device(), -1, -3);
  check_scatter_add<int64_t>(device(), -(int64_t{1} << 40), -(int64_t{3} << 40));
  check_scatter_add<float>(device(), 0.5, 1.5);
  check_scatter_add<Complex>(device(), {1, -2}, {3, -6});
}

TEST_P(ScatterAdd, AddsRowsToASliceAndBroadcastsItsValues) {
  auto table = zeros<int>({3, 3}, device());
  const auto indices = array({2, 0, 2}, device());
  scatter_add(table.slice_axis(1, 1, 3), indices, array({1, 10}, device()));
  EXPECT_THROW_NAMING(scatter_add(table, indices, counting({2}, device())), ShapeError, "scatter_add", "[2]", "[3, 3]");
  EXPECT_TRUE(holds(table, {0, 1, 10, 0, 0, 0, 0, 2, 20}));
}

TEST_P(ScatterAdd, ReadsItsIndicesAndValuesBeforeItWrites) {
  auto a = array({1, 2, 3, 0}, device());
  scatter_add(a, a, a);
  EXPECT_TRUE(holds(a, {1, 3, 5, 3}));
}

RILL_DEVICE_SUITE(BadIndices);

TEST_P(BadIndices, FailAGatherAndWhatIsComputedFromIt) {
  const auto from = counting({40}, device());
  for (const int64_t bad : {int64_t{40}, int64_t{-1}, int64_t{1} << 32, lowest<int64_t>}) {
    auto indices = zeros<int64_t>({70'001}, device());
    indices.slice(70'000, 70'001) = bad;
    const auto derived = gather(from, indices) - 1;
    EXPECT_TRUE(holds(from - 1, count_up(40, -1)));
    EXPECT_THROW_NAMING(derived.to_vector(), ShapeError, "gather", std::to_string(bad), "indexing_test.cpp");
  }
  EXPECT_THROW_NAMING(gather(from, array({highest<std::uint64_t>}, device())).item(), ShapeError,
                      "18446744073709551615");
  EXPECT_THROW_NAMING(gather(from.slice(0, 0), array({0}, device())).item(), ShapeError, "gather");
  EXPECT_THROW_NAMING(gather(counting({}, device()), array({0}, device())), ShapeError, "gather");
}

TEST_P(BadIndices, FailAScatterAddThatThenWritesNothingOutsideItsTarget) {
  auto a = zeros<int>({6}, device());
  for (const int bad : {2, -1}) {
    a.fill(0);
    scatter_add(a.slice(2, 4), array({0, bad}, device()), 1);
    EXPECT_THROW_NAMING(a.slice(2, 4).to_vector(), ShapeError, "scatter_add", std::to_string(bad));
    EXPECT_TRUE(holds_only(a.slice(0, 2), 0));
    EXPECT_TRUE(holds_only(a.slice(4, 6), 0));
  }
}

TEST_P(BadIndices, AreFoundAfterEveryKindOfWriteToAListThatWasGood) {
  const auto from = array(count_up(3, 10), device());
  auto indices = empty<int>({2}, device());
  const std::function<void()> spoilers[] = {
      [&] { indices.fill(77); },
      [&] { indices.slice(1, 2) += 75; },
      [&] { indices.copy_from(Ints{0, 77}); },
      [&] { indices = array({77, 0}, other_device()); },
      [&] { indices.host_write()[1] = 77; },
      [&] { on_host([](View<int> view) { view[1] = 77; }, indices); },
      [&] { add_at(Range{1}, indices, array({1}, device()), 75); },
      [&] { scatter_add(indices, array({1}, device()), 75); },
  };
  for (const auto& spoil : spoilers) {
    SCOPED_TRACE(&spoil - spoilers);
    indices.copy_from(Ints{0, 2});
    for (int use = 0; use < 3; ++use) EXPECT_TRUE(holds(gather(from, indices), {10, 12}));
    const auto before = gather(from, indices);
    spoil();
    for (int use = 0; use < 2; ++use) EXPECT_THROW_NAMING(gather(from, indices).to_vector(), ShapeError, "77");
    EXPECT_TRUE(holds(before, {10, 12}));
  }
}

TEST_P(BadIndices, AreFoundWhenAGoodListMeetsASmallerArrayOrGrows) {
  const auto from = counting({50}, device());
  const auto indices = array({1, 30, 99}, device());
  EXPECT_TRUE(holds(gather(from, indices.slice(0, 2)), {1, 30}));
  EXPECT_THROW_NAMING(gather(from.slice(0, 30), indices.slice(0, 2)).to_vector(), ShapeError, "30");
  EXPECT_TRUE(holds(gather(from, indices.slice(0, 2)), {1, 30}));
  EXPECT_THROW_NAMING(gather(from, indices).to_vector(), ShapeError, "99");
  EXPECT_THROW_NAMING(gather(from, indices.slice(0, 3, 2)).to_vector(), ShapeError, "99");
}

TEST(IndexChecks, ThatFailedForAnotherReasonAreMadeAgain) {
  const Device device("sim");
  const auto from = arange(3, device);
  const auto indices = arange(2, -1, -2, device);
  rill::sync();
  sim::fail_launches(device, 100);
  EXPECT_THROW_NAMING(gather(from, indices).to_vector(), DeviceError, "injected");
  sim::fail_launches(device, 0);
  take_unread_failures();
  EXPECT_TRUE(holds(gather(from, indices), {2, 0}));
}

RILL_DEVICE_SUITE(Cumsum);

/// The running sums of `counting(shape)` along lines of `length` elements, which lie `stride` apart.
std::vector<int64_t> running_sums(const Shape& shape, int64_t length, int64_t stride) {
  return tabulate<int64_t>(shape.size(), [&](int64_t i) {
    const int64_t earlier = i / stride % length;
    return (earlier + 1) * (2 * i - earlier * stride) / 2;
  });
}

TEST_P(Cumsum, IsRightAtAwkwardSizesAndTakesIntegersIn64Bits) {
  for (const int64_t size : awkward_sizes) {
    EXPECT_TRUE(has(cumsum(counting({size}, device())), running_sums({size}, size, 1)));
  }
  EXPECT_TRUE(has(cumsum(array({true, false, true}, device())), {1, 1, 2}));
  EXPECT_EQ(cumsum(counting({2, 0}, device())).shape(), Shape{0});
  EXPECT_EQ(cumsum(counting({2, 0}, device()), 1).shape(), (Shape{2, 0}));
}

TEST_P(Cumsum, IsRightOnLongLinesOfEachWidth) {
  for (const Shape shape : {Shape{1, 1'100'003}, Shape{5, 33'001}}) {
    const Array<int> digits = counting(shape, device()) % 7;
    const auto expected = tabulate<int64_t>(shape.size(), [&, total = int64_t{0}](int64_t i) mutable {
      return total = (i % shape[1] == 0 ? 0 : total) + i % 7;
    });
    EXPECT_TRUE(has(cumsum(digits, 1), expected));
    EXPECT_TRUE(has(cast<int64_t>(cumsum(cast<float>(digits), 1)), expected));
    const auto both = cumsum(cast<std::complex<double>>(digits) * std::complex<double>(1, 2), 1);
    EXPECT_TRUE(has(cast<int64_t>(imag(both) - real(both)), expected));
  }
}

TEST_P(Cumsum, RunsAlongAnyAxisOrInRowMajorOrder) {
  for (const Shape shape :
       {Shape{2, 3, 4}, Shape{3, 8193, 5}, Shape{8193, 1, 3}, Shape{3, 1, 70'001}, Shape{9, 5, 301}}) {
    const auto a = counting(shape, device());
    int64_t stride = shape.size();
    for (int axis = 0; axis < 3; ++axis) {
      stride /= shape[axis];
      const auto sums = cumsum(a, axis);
      EXPECT_EQ(sums.shape(), shape);
      EXPECT_TRUE(has(sums, running_sums(shape, shape[axis], stride))) << shape << " along axis " << axis;
    }
  }
  const auto table = counting({2, 3}, device());
  EXPECT_TRUE(has(cumsum(table.transpose()), {0, 3, 4, 8, 10, 15}));
  EXPECT_TRUE(has(cumsum(table.transpose(), 1), {0, 3, 1, 5, 2, 7}));
  EXPECT_THROW_NAMING(cumsum(table, 2), ShapeError, "cumsum", "[2, 3]");
}

TEST_P(Cumsum, OfFloatsHasTheSameBitsWhereverTheyLieAndSpreadsNanOnlyForwards) {
  constexpr int size = 70'001;
  auto room = array(rough(size + 1), device());
  const auto shifted = room.slice(1, size + 1);
  std::vector<float> expected = cumsum(Array<float>(shifted)).to_vector();
  EXPECT_TRUE(has(cumsum(shifted), expected));
  shifted.slice(9001, 9002) = static_cast<float>(not_a_number);
  std::fill(expected.begin() + 9001, expected.end(), not_a_number);
  EXPECT_TRUE(has(cumsum(shifted), expected));
}

RILL_DEVICE_SUITE(Select);

TEST_P(Select, KeepsTheMaskedElementsInOrder) {
  for (const int64_t size : awkward_sizes) {
    const auto mask = tabulate<unsigned char>(size, [](int64_t i) { return scramble(i) % 3 != 0; });
    Ints expected;
    for (int i = 0; i < size; ++i) {
      if (mask[i] != 0) expected.push_back(i);
    }
    EXPECT_TRUE(holds(select(counting({size}, device()), cast<bool>(array(mask, device()))), expected));
  }
}

TEST_P(Select, TakesAllNoneAndAnyLayout) {
  const auto a = counting({2, 3}, device());
  EXPECT_TRUE(holds(select(a, a > -1), count_up(6)));
  EXPECT_EQ(select(a, a > 9).shape(), Shape{0});
  EXPECT_EQ(select(a.slice(0, 0), a.slice(0, 0) > 0).shape(), Shape{0});
  const auto mask = a > 0;
  EXPECT_TRUE(holds(select(a.transpose(), mask.transpose()), {3, 1, 4, 2, 5}));
  EXPECT_THROW_NAMING(select(a, mask.transpose()), ShapeError, "select", "[2, 3]", "[3, 2]");
}

TEST_P(Select, IntoAnArrayWaitsForNothingAndItsCountLimitsARange) {
  auto values = array({0, 3, 0, 1}, device());
  auto chosen = full<int>({4}, -1, device());
  auto marks = zeros<int>({4}, device());
  Gate gate;
  gate.hold(values);
  const auto count = select_into(chosen, values, values > 0);
  add_at(Range{4}.first(count), marks, chosen, 5);
  gate.open();
  EXPECT_TRUE(holds(marks, {0, 5, 0, 5}));
  EXPECT_TRUE(holds(chosen, {3, 1, -1, -1}));
  EXPECT_EQ(count.item(), 2);
}

TEST_P(Select, IntoItsOwnValuesCompactsThem) {
  constexpr int size = 200'001;
  auto a = counting({size}, device());
  EXPECT_EQ(select_into(a, a, a > 2).item(), size - 3);
  EXPECT_TRUE(holds(a.slice(0, size - 3), count_up(size - 3, 3)));
}

TEST_P(Select, IntoRefusesATargetWithTooLittleRoomOrAnotherRank) {
  const auto a = counting({4}, device());
  EXPECT_THROW_NAMING(select_into(empty<int>({3}, device()), a, a > 9), ShapeError, "select_into", "[3]");
  EXPECT_THROW_NAMING(select_into(empty<int>({4, 1}, device()), a, a > 9), ShapeError, "select_into", "[4, 1]");
}

}  // namespace
}  // namespace rill::test
