// Which elements meet: broadcasting, overlap, and arrays seen in another shape or order.

#include "conformance/numbers.hpp"

namespace rill::test {
namespace {

RILL_DEVICE_SUITE(Broadcasting);

TEST_P(Broadcasting, StretchesBothOperandsAsNumPyDoes) {
  const auto column = array({0, 10}, device());
  const auto row = counting({3}, device());
  const auto table = column.reshape({2, 1}) + row;
  EXPECT_EQ(table.shape(), (Shape{2, 3}));
  EXPECT_TRUE(holds(table, {0, 1, 2, 10, 11, 12}));
  const auto cube = table.reshape({2, 1, 3}) + column.reshape({2, 1});
  EXPECT_EQ(cube.shape(), (Shape{2, 2, 3}));
  EXPECT_TRUE(holds(cube, {0, 1, 2, 10, 11, 12, 10, 11, 12, 20, 21, 22}));
  EXPECT_TRUE(holds(where(column.reshape({2, 1}), row, -1), {-1, -1, -1, 0, 1, 2}));
}

TEST_P(Broadcasting, TakesRankZeroAndEmptyArrays) {
  const auto five = full<int>({}, 5, device());
  EXPECT_EQ((five + five).shape(), Shape{});
  EXPECT_TRUE(holds(five + counting({2}, device()), {5, 6}));
  EXPECT_EQ((counting({0, 1}, device()) + counting({3}, device())).shape(), (Shape{0, 3}));
}

TEST_P(Broadcasting, RefusesShapesThatDoNotMatchAndNamesBoth) {
  auto table = counting({2, 3}, device());
  auto row = counting({3}, device());
  const auto pair = counting({2}, device());
  EXPECT_THROW_NAMING(table + pair, ShapeError, "[2, 3]", "[2]");
  EXPECT_THROW_NAMING(table *= pair, ShapeError, "[2, 3]", "[2]");
  EXPECT_THROW_NAMING(row += table, ShapeError, "[2, 3]", "[3]");
  EXPECT_THROW_NAMING(row < counting({0}, device()), ShapeError, "[3]", "[0]");
  EXPECT_THROW_NAMING(where(row, 1, pair), ShapeError, "where", "layout_test.cpp", "[3]", "[2]");
  EXPECT_THROW_NAMING(dot(row, pair), ShapeError, "dot", "[3]", "[2]");
  EXPECT_TRUE(holds(table, count_up(6)));
  EXPECT_TRUE(holds(row, count_up(3)));
}

TEST_P(Broadcasting, RefusesOperandsOnTwoDevices) {
  EXPECT_THROW_NAMING(counting({2}, device()) + counting({2}, other_device()), DeviceError, device().name(),
                      other_device().name());
}

RILL_DEVICE_SUITE(Layouts);

TEST_P(Layouts, OfEveryAlignmentAndStrideGiveEachElementAndTouchNoOther) {
  for (const std::int64_t size : awkward_sizes) {
    if (size > 100'000) continue;
    const auto x = counting({2 * size + 3}, device());
    for (const auto [to, from, step] : {std::array{0, 0, 1}, {1, 1, 1}, {0, 3, 1}, {0, 1, 2}}) {
      auto out = zeros<int>({size + 8}, device());
      out.slice(to, to + size) -= x.slice(from, from + size * step, step);
      Ints expected(size + 8);
      for (int i = 0; i < size; ++i) expected[to + i] = -from - i * step;
      EXPECT_TRUE(holds(out, expected)) << size << " elements from " << from << " by " << step << " to " << to;
    }
  }
}

TEST_P(Layouts, MixTransposedBroadcastAndPlainOperandsAtAnySize) {
  for (const Shape shape : {Shape{3, 5}, Shape{257, 301}, Shape{2, 40'001}, Shape{40'001, 2}}) {
    const std::int64_t rows = shape[0];
    const std::int64_t columns = shape[1];
    const auto turned = counting({columns, rows}, device());
    auto out = counting(shape, device()) - turned.transpose();
    out += counting({columns}, device());
    out.transpose() -= turned;
    const auto expected = [&](std::int64_t i) { return i + i % columns - 2 * (i % columns * rows + i / columns); };
    EXPECT_TRUE(holds(out, tabulate<int>(shape.size(), expected))) << shape;
  }
}

RILL_DEVICE_SUITE(SelfAssignment);

TEST_P(SelfAssignment, ThatIsShiftedReadsTheOldValues) {
  for (const int size : {6, 200'001}) {
    auto a = counting({size}, device());
    a.slice(1, size) += a.slice(0, size - 1);
    EXPECT_TRUE(holds(a, tabulate<int>(size, [](int i) { return std::max(2 * i - 1, 0); })));
    a = counting({size}, device());
    a.slice(1, size - 1) = a.slice(0, size - 2) + a.slice(2, size);
    EXPECT_TRUE(holds(a, tabulate<int>(size, [&](int i) { return i == size - 1 ? i : 2 * i; })));
  }
}

TEST_P(SelfAssignment, FromATransposeOrABroadcastRowReadsTheOldValues) {
  for (const int side : {3, 300}) {
    auto a = counting({side, side}, device());
    a -= a.transpose();
    const auto skew = [&](int i) { return i - (i % side * side + i / side); };
    EXPECT_TRUE(holds(a, tabulate<int>(a.size(), skew)));
    a += a.select(0, 0);
    EXPECT_TRUE(holds(a, tabulate<int>(a.size(), [&](int i) { return skew(i) + skew(i % side); })));
  }
}

RILL_DEVICE_SUITE(Reshape);

TEST_P(Reshape, SharesTheElementsAndInfersOneExtent) {
  auto a = counting({6}, device());
  const auto table = a.reshape({-1, 3});
  EXPECT_EQ(table.shape(), (Shape{2, 3}));
  table.select(1, 1) = 9;
  EXPECT_TRUE(holds(a, {0, 9, 2, 3, 9, 5}));
  EXPECT_EQ(a.slice(5, 6).reshape({}).item(), 5);
  EXPECT_EQ(a.slice(0, 0).reshape({4, 0}).shape(), (Shape{4, 0}));
}

TEST_P(Reshape, SplitsAndJoinsStridedAxesWhereNoCopyIsNeeded) {
  auto a = counting({4, 4}, device());
  const auto evens = a.slice_axis(1, 0, 4, 2).reshape({8});
  EXPECT_TRUE(holds(evens, {0, 2, 4, 6, 8, 10, 12, 14}));
  EXPECT_TRUE(holds(a.slice_axis(1, 1, 3).reshape({2, 2, 2}).select(1, 1), {5, 6, 13, 14}));
  evens.slice(1, 3) = -1;
  EXPECT_TRUE(holds(a.slice(0, 2), {0, 1, -1, 3, -1, 5, 6, 7}));
}

TEST_P(Reshape, RefusesAnotherSizeAndStridesThatNeedACopy) {
  const auto a = counting({2, 3}, device());
  EXPECT_THROW_NAMING(a.reshape({4}), ShapeError, "reshape", "[2, 3]", "[4]");
  EXPECT_THROW_NAMING(a.reshape({4, -1}), ShapeError, "reshape", "[2, 3]");
  EXPECT_THROW_NAMING(a.reshape({-1, -1}), ShapeError, "reshape");
  EXPECT_THROW_NAMING(a.reshape({-2, -3}), ShapeError, "reshape");
  EXPECT_THROW_NAMING(a.reshape({0, -1}), ShapeError, "reshape");
  EXPECT_THROW_NAMING(a.reshape({2, highest<std::int64_t>, highest<std::int64_t>, 3}), ShapeError, "reshape");
  EXPECT_THROW_NAMING(a.transpose().reshape({6}), ShapeError, "reshape", "flatten");
}

TEST_P(Reshape, KeepsTheOrderOfWorkOnTwoShapesOfOneArray) {
  auto a = counting({4, 6}, device());
  Gate gate;
  gate.hold<View<int>>(a.select(1, 5), [](const View<int>& column) { column[1] = 100; });
  const Array<int> copied = a.reshape({6, 4}).select(1, 3);
  flush();
  gate.open();
  EXPECT_TRUE(holds(copied, {3, 7, 100, 15, 19, 23}));
}

RILL_DEVICE_SUITE(Transpose);

TEST_P(Transpose, SharesTheElementsInAnyOrderOfAxes) {
  auto a = counting({2, 3, 2}, device());
  EXPECT_TRUE(holds(a.transpose(), {0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11}));
  const auto rolled = a.transpose({1, 2, 0});
  EXPECT_EQ(rolled.shape(), (Shape{3, 2, 2}));
  EXPECT_TRUE(holds(rolled, {0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11}));
  rolled.select(0, 1) = counting({2, 2}, device());
  EXPECT_TRUE(holds(a, {0, 1, 0, 2, 4, 5, 6, 7, 1, 3, 10, 11}));
}

TEST_P(Transpose, RefusesWhatIsNotAPermutation) {
  const auto a = counting({2, 3}, device());
  EXPECT_THROW_NAMING(a.transpose({0, 0}), ShapeError, "transpose");
  EXPECT_THROW_NAMING(a.transpose({0, 2}), ShapeError, "transpose");
  EXPECT_THROW_NAMING(a.transpose({0}), ShapeError, "transpose");
}

RILL_DEVICE_SUITE(Flatten);

TEST_P(Flatten, CopiesInRowMajorOrder) {
  auto a = counting({2, 3}, device());
  const auto turned = a.transpose().flatten();
  const auto plain = a.flatten();
  a.fill(0);
  EXPECT_EQ(turned.shape(), Shape{6});
  EXPECT_TRUE(holds(turned, {0, 3, 1, 4, 2, 5}));
  EXPECT_TRUE(holds(plain, count_up(6)));
}

RILL_DEVICE_SUITE(Resize);

TEST_P(Resize, WithinTheCapacityKeepsTheStorageAndAddsZeros) {
  auto a = array(count_up(6, 1), device());
  const auto front = a.slice(0, 2);
  a.resize({3});
  EXPECT_EQ(a.capacity(), 6);
  a -= 10;
  a.resize({2, 3});
  EXPECT_EQ(a.shape(), (Shape{2, 3}));
  EXPECT_TRUE(holds(a, {-9, -8, -7, 0, 0, 0}));
  EXPECT_TRUE(holds(front, {-9, -8}));
}

TEST_P(Resize, BeyondTheCapacityMovesAndLeavesOldSlicesTheOldData) {
  auto a = array({1, 2}, device());
  const auto old = a.slice(0, 2);
  a.resize({4});
  a -= 10;
  EXPECT_TRUE(holds(a, {-9, -8, -10, -10}));
  EXPECT_TRUE(holds(old, {1, 2}));
  EXPECT_EQ(a.device(), device());
}

TEST_P(Resize, OneElementAtATimeSeldomMoves) {
  auto a = empty<int>({0}, device());
  int moves = 0;
  for (int size = 1; size <= 300; ++size) {
    moves += a.capacity() < size;
    a.resize({size});
    a.slice(size - 1, size) = size;
  }
  EXPECT_TRUE(holds(a, count_up(300, 1)));
  EXPECT_LE(moves, 20);
}

TEST_P(Resize, ReserveChangesOnlyTheCapacityAndBadSizesChangeNothing) {
  auto a = counting({2, 2}, device());
  a.reserve(100);
  a.reserve(1);
  EXPECT_THROW_NAMING(a.resize({-1}), ShapeError, "-1");
  EXPECT_THROW_NAMING(a.resize({std::int64_t{1} << 50}), OutOfMemory, device().name());
  EXPECT_GE(a.capacity(), 100);
  EXPECT_EQ(a.shape(), (Shape{2, 2}));
  EXPECT_TRUE(holds(a, count_up(4)));
}

}  // namespace
}  // namespace rill::test
