#pragma once

// Arrays as Eigen's matrices, and the other way. rill.hpp does not include this.

#include <Eigen/Core>
#include <cstddef>
#include <rill/array.hpp>
#include <rill/host_view.hpp>
#include <string>
#include <type_traits>

namespace rill {
namespace detail {

template <class T, int Columns, int Order,
          class Plain = Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, Columns, Order>>
using EigenPlain = std::conditional_t<std::is_const_v<T>, const Plain, Plain>;

}  // namespace detail

/// What to_eigen() gives for rank 1 and rank 2. A const T only reads.
template <class T>
using EigenVectorMap = Eigen::Map<detail::EigenPlain<T, 1, Eigen::ColMajor>, Eigen::Unaligned, Eigen::InnerStride<>>;
template <class T>
using EigenMatrixMap = Eigen::Map<detail::EigenPlain<T, Eigen::Dynamic, Eigen::RowMajor>, Eigen::Unaligned,
                                  Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

/// The elements of a HostView, or of a host function's View, with no copy: `map(i, j)` is `view(i, j)`, and rank 1
/// gives a column vector. The map is valid for as long as the view is.
template <class T, int Rank, bool Overwritten>
auto to_eigen(const View<T, Rank, Overwritten>& view) {
  static_assert(Rank == 1 || Rank == 2, "Eigen's matrices have one or two axes; reshape the array, or select from it");
  if constexpr (Rank == 1) {
    return EigenVectorMap<T>(view.data(), view.extent(0), Eigen::InnerStride<>(view.stride(0)));
  } else {
    return EigenMatrixMap<T>(view.data(), view.extent(0), view.extent(1), {view.stride(0), view.stride(1)});
  }
}

/// As to_eigen(), for a view whose last axis is contiguous; any other throws ShapeError. Eigen vectorises only with
/// such a map, and copies any other matrix before it multiplies.
template <class T, int Rank, bool Overwritten>
auto to_eigen_packed(const View<T, Rank, Overwritten>& view) {
  auto map = to_eigen(view);
  if (view.size() > 0 && view.extent(Rank - 1) > 1 && map.innerStride() != 1) {
    throw ShapeError("to_eigen_packed: the last axis has the stride " + std::to_string(map.innerStride()) +
                     ", not 1; use to_eigen, or copy the slice to an Array");
  }
  using Plain = detail::EigenPlain<T, Rank == 1 ? 1 : Eigen::Dynamic, Rank == 1 ? Eigen::ColMajor : Eigen::RowMajor>;
  return Eigen::Map<Plain, Eigen::Unaligned, Eigen::OuterStride<>>(view.data(), map.rows(), map.cols(),
                                                                   map.outerStride());
}

/// The map would outlive the loan. Keep the result of host_read() or host_write() in a variable.
template <class T, int Rank>
void to_eigen(const HostView<T, Rank>&&) = delete;
template <class T, int Rank>
void to_eigen_packed(const HostView<T, Rank>&&) = delete;

/// A copy of a dense matrix, array or expression, which may change as soon as the call returns. Element (i, j) keeps
/// its indices, whatever the storage order. A type that is a vector at compile time gives rank 1, and any other rank 2.
template <class Derived>
Array<typename Derived::Scalar> from_eigen(const Eigen::DenseBase<Derived>& dense, Device device = default_device(),
                                           CallSite site = CallSite::here()) {
  using T = typename Derived::Scalar;
  const Derived& values = dense.derived();
  const Shape shape = Derived::IsVectorAtCompileTime ? Shape{values.size()} : Shape{values.rows(), values.cols()};
  const auto from = [&](const T* row_major, const Shape& stored) {
    const auto count = static_cast<std::size_t>(values.size());
    return Array<T>(detail::make_array(detail::element_type<T>, stored, row_major, count, device, site));
  };
  if constexpr ((Derived::Flags & Eigen::DirectAccessBit) != 0) {
    const bool rows_are_packed = values.cols() <= 1 || values.colStride() == 1;
    if (rows_are_packed && (values.rows() <= 1 || values.rowStride() == values.cols()))
      return from(values.data(), shape);
    // A kernel transposes a large matrix much sooner than Eigen does, but needs room for both.
    const bool by_columns = shape.rank() == 2 && values.rowStride() == 1 && values.colStride() == values.rows();
    if (by_columns && values.size() >= 1 << 16) {
      const MemoryUse memory = device.memory();
      if (memory.used + 4 * sizeof(T) * static_cast<std::uint64_t>(values.size()) <= memory.limit)
        return Array<T>(detail::clone(from(values.data(), {shape[1], shape[0]}).transpose({}, site).handle(), site));
    }
  }
  const detail::EigenPlain<const T, Eigen::Dynamic, Eigen::RowMajor> packed = values.matrix();
  return from(packed.data(), shape);
}

}  // namespace rill
