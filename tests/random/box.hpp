#pragma once

#include <array>
#include <cstdint>

namespace rill::test {

/// Strided offsets along up to three axes.
struct Box {
  std::int64_t offset = 0;
  std::array<std::int64_t, 3> extents{1, 1, 1};
  std::array<std::int64_t, 3> strides{};

  void append_axis(std::int64_t extent, std::int64_t stride) {
    extents = {extents[1], extents[2], extent};
    strides = {strides[1], strides[2], stride};
  }

  /// In row-major order.
  template <class Visit>
  void for_each_offset(Visit visit) const {
    const auto [planes, rows, columns] = extents;
    const auto [plane_stride, row_stride, column_stride] = strides;
    for (std::int64_t i = 0; i < planes; ++i) {
      for (std::int64_t j = 0; j < rows; ++j) {
        const std::int64_t row = offset + i * plane_stride + j * row_stride;
        for (std::int64_t k = 0; k < columns; ++k) visit(row + k * column_stride);
      }
    }
  }
};

}  // namespace rill::test
