#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <rill/detail/handle.hpp>

namespace rill::detail {

/// Which elements of a storage an access touches, and in what order. Offset and strides count elements.
///
/// The form is canonical: no axis has extent 1 (unless it is the only one), and no two neighbouring axes could be one.
/// So two regions are equal exactly when their n-th elements are the same for every n. A region is never empty.
struct Region {
  struct Axis {
    std::int64_t extent;
    std::int64_t stride;

    friend bool operator==(const Axis&, const Axis&) = default;
  };

  std::int64_t rank = 0;  ///< 0 stands for the whole storage, in its order.
  std::int64_t offset = 0;
  Part part{};
  std::array<Axis, max_rank> axes{};

  bool whole() const noexcept { return rank == 0; }
  bool contiguous() const noexcept { return whole() || (rank == 1 && axes[0].stride == 1); }
  const Axis& inner() const noexcept { return axes[rank - 1]; }
};

/// The stride along an axis of `shape` of an array that is broadcast to it.
std::int64_t broadcast_stride(const Handle& array, const Shape& shape, int axis) noexcept;

/// The elements of `array`, broadcast to `shape`, in a storage of `storage_size` elements.
Region region_of(const Handle& array, const Shape& shape, std::int64_t storage_size, Part part = {});

/// Of a region that is not whole: the distance from its first element to its last, their number, and the offset of one.
std::int64_t span_of(const Region& region) noexcept;
std::int64_t element_count(const Region& region) noexcept;
std::int64_t offset_of(const Region& region, std::int64_t index) noexcept;

/// Calls `take` with the offset and the length of each contiguous run among its elements from `begin` to `end`.
template <class Take>
void for_each_run(const Region& region, std::int64_t begin, std::int64_t end, Take take) {
  const auto [extent, stride] = region.inner();
  while (begin < end) {
    const std::int64_t first = offset_of(region, begin);
    const std::int64_t count = std::min(end - begin, extent - begin % extent);
    if (stride == 1) take(first, count);
    for (std::int64_t k = 0; stride != 1 && k < count; ++k) take(first + k * stride, 1);
    begin += count;
  }
}

/// Whether they are the same elements in the same order, whatever their parts.
bool same_elements(const Region& a, const Region& b) noexcept;

/// False only if they certainly share no element, or were declared not to.
bool may_overlap(const Region& a, const Region& b) noexcept;

/// True only if `outer` certainly has every element of `inner`.
bool covers(const Region& outer, const Region& inner) noexcept;
/// The same, but sure to be true if a slice of a storage of `storage_size` elements has them. It may take a step for
/// each row.
bool contains(const Region& outer, const Region& inner, std::int64_t storage_size) noexcept;

}  // namespace rill::detail
