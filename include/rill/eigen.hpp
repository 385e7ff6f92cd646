#pragma once

// Arrays as Eigen's matrices, and the other way. rill.hpp does not include this.

#include <Eigen/Core>
#include <cstddef>
#include <rill/array.hpp>
#include <rill/host_view.hpp>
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

/// The map would outlive the loan. Keep the result of host_read() or host_write() in a variable.
template <class T, int Rank>
void to_eigen(const HostView<T, Rank>&&) = delete;

/// A copy of a dense matrix, array or expression, which may change as soon as the call returns. Element (i, j) keeps
/// its indices, whatever the storage order. A type that is a vector at compile time gives rank 1, and any other rank 2.
template <class Derived>
Array<typename Derived::Scalar> from_eigen(const Eigen::DenseBase<Derived>& dense, Device device = default_device(),
                                           CallSite site = CallSite::here()) {
  using T = typename Derived::Scalar;
  const Derived& values = dense.derived();
  const Shape shape = Derived::IsVectorAtCompileTime ? Shape{values.size()} : Shape{values.rows(), values.cols()};
  const auto from = [&](const T* row_major) {
    const auto count = static_cast<std::size_t>(values.size());
    return Array<T>(detail::make_array(detail::element_type<T>, shape, row_major, count, device, site));
  };
  if constexpr ((Derived::Flags & Eigen::DirectAccessBit) != 0) {
    const bool rows_are_packed = values.cols() <= 1 || values.colStride() == 1;
    if (rows_are_packed && (values.rows() <= 1 || values.rowStride() == values.cols())) return from(values.data());
  }
  const detail::EigenPlain<const T, Eigen::Dynamic, Eigen::RowMajor> packed = values.matrix();
  return from(packed.data());
}

}  // namespace rill
