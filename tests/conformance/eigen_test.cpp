#include "conformance/common.hpp"

#if RILL_EIGEN

#include <rill/eigen.hpp>
#include <utility>

namespace rill::test {
namespace {

RILL_DEVICE_SUITE(WithEigen);

using RowMajor = Eigen::Matrix<int, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class V>
concept CanMap = requires(V&& view) { to_eigen(std::forward<V>(view)); };
template <class V>
concept MapsForWriting = requires(V& view) { to_eigen(view)(0) = 1; };

static_assert(CanMap<HostView<int>&> && CanMap<const HostView<int, 2>&> && CanMap<View<int>> &&
              CanMap<OutView<int, 2>&>);
static_assert(!CanMap<HostView<int>> && !CanMap<HostView<const int, 2>> && !CanMap<Array<int>&>);
static_assert(MapsForWriting<HostView<int>> && !MapsForWriting<HostView<const int>>);

/// Column-major, with 0, 1, 2, ... along its rows.
Eigen::MatrixXi counting_matrix(int rows, int columns) {
  return Eigen::Map<const RowMajor>(count_up(rows * columns).data(), rows, columns);
}

TEST_P(WithEigen, MapIsTheViewsOwnElementsInTheirOrder) {
  const auto table = counting({2, 3}, device());
  const auto view = table.host_read<2>();
  const auto map = to_eigen(view);
  EXPECT_EQ(map.data(), view.data());
  ASSERT_EQ(map.rows(), 2);
  ASSERT_EQ(map.cols(), 3);
  EXPECT_EQ(map, counting_matrix(2, 3));
}

TEST_P(WithEigen, MapOfATransposeIsTheTransposedMatrix) {
  const auto view = counting({2, 3}, device()).transpose().host_read<2>();
  EXPECT_EQ(to_eigen(view), counting_matrix(2, 3).transpose());
}

TEST_P(WithEigen, MapOfASliceWritesOnlyItsElements) {
  auto table = counting({3, 4}, device());
  {
    const auto box = table.slice(0, 3, 2).slice_axis(1, 1, 4, 2).host_write<2>();
    to_eigen(box).row(1) += 100 * to_eigen(box).row(0);
  }
  {
    const auto column = table.select(1, 0).host_write();
    to_eigen(column) = Eigen::Vector3i(-1, -2, -3);
  }
  EXPECT_TRUE(holds(table, {-1, 1, 2, 3, -2, 5, 6, 7, -3, 109, 10, 311}));
}

TEST_P(WithEigen, PackedMapTakesOnlyContiguousRows) {
  const auto table = counting({3, 4}, Device("cpu"));
  const auto box = table.slice_axis(1, 1, 3).host_read<2>();
  EXPECT_EQ(to_eigen_packed(box), counting_matrix(3, 4).middleCols(1, 2));
  const auto row = table.select(0, 1).host_read();
  EXPECT_EQ(to_eigen_packed(row), Eigen::Vector4i(4, 5, 6, 7));
  const auto column = table.select(1, 1).host_read();
  EXPECT_THROW_NAMING(to_eigen_packed(column), ShapeError, "stride 4");
}

TEST_P(WithEigen, LargeColumnMajorMatrixKeepsItsIndices) {
  const Array<int> made = from_eigen(counting_matrix(257, 300), device());
  EXPECT_EQ(made.shape(), (Shape{257, 300}));
  EXPECT_TRUE(holds(made, count_up(257 * 300)));
}

TEST_P(WithEigen, HostFunctionMultipliesThroughMaps) {
  auto product = empty<int>({2}, device());
  const auto multiply = [](OutView<int> y, View<const int, 2> a, View<const int> x) {
    to_eigen(y) = to_eigen(a) * to_eigen(x);
  };
  on_host(multiply, product, counting({2, 3}, device()), array({1, 10, 100}, device()));
  EXPECT_TRUE(holds(product, {210, 543}));
}

TEST_P(WithEigen, ArrayKeepsTheIndicesWhateverTheStorageOrder) {
  const Eigen::MatrixXi by_columns = counting_matrix(3, 4);
  const RowMajor by_rows = by_columns;
  const auto check = [&](const auto& dense, const Shape& shape, const Ints& expected) {
    const Array<int> made = from_eigen(dense, device());
    EXPECT_EQ(made.device(), device());
    EXPECT_EQ(made.shape(), shape);
    EXPECT_TRUE(holds(made, expected));
  };
  check(by_columns, {3, 4}, count_up(12));
  check(by_rows, {3, 4}, count_up(12));
  check(by_columns.block(1, 1, 2, 2), {2, 2}, {5, 6, 9, 10});
  check(by_rows.block(1, 1, 2, 2), {2, 2}, {5, 6, 9, 10});
  check(by_columns.leftCols(2).transpose(), {2, 3}, {0, 4, 8, 1, 5, 9});
  check(by_columns.array() + 1, {3, 4}, count_up(12, 1));
  check(by_columns.topRows(1), {1, 4}, count_up(4));
  check(by_columns.row(1), {4}, count_up(4, 4));
  check(by_columns.col(1), {3}, {1, 5, 9});
  check(by_rows.col(1), {3}, {1, 5, 9});
  check(by_columns.diagonal(), {3}, {0, 5, 10});
  check(by_columns * Eigen::Vector4i::Ones(), {3}, {6, 22, 38});
}

TEST_P(WithEigen, EmptyMatricesGoBothWays) {
  const auto none = from_eigen(Eigen::MatrixXi(0, 3), device());
  EXPECT_EQ(none.shape(), (Shape{0, 3}));
  const auto view = none.host_read<2>();
  EXPECT_EQ(to_eigen(view).rows(), 0);
  EXPECT_EQ(to_eigen(view).cols(), 3);
}

}  // namespace
}  // namespace rill::test

#else

TEST(WithEigen, IsBuilt) { GTEST_SKIP() << "Eigen was not found; install libeigen3-dev"; }

#endif
