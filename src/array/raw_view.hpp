#pragma once

#include <cstddef>
#include <rill/detail/view_owner.hpp>

#include "base/bytes.hpp"

namespace rill::detail {

/// A View of any type, by its layout: a ViewOwner, the address, the extents and the strides. While a view only stands
/// for an array, its address holds the offset in elements.
class RawView {
 public:
  static constexpr std::uint32_t address_offset = sizeof(ViewOwner);

  RawView(void* view, int rank) : bytes_(static_cast<std::byte*>(view)), rank_(rank) {}

  /// Only for a real View, not for a copy of its bytes.
  ViewOwner& owner() const { return *reinterpret_cast<ViewOwner*>(bytes_); }

  /// The array that it stands for.
  Handle array() const {
    Handle result{
        .storage = owner().storage, .offset = load<std::int64_t>(bytes_ + address_offset), .part = owner().part};
    std::array<std::int64_t, max_rank> extents{};
    for (int axis = 0; axis < rank_; ++axis) {
      extents[axis] = load<std::int64_t>(field(axis));
      result.stride(axis) = load<std::int64_t>(field(axes() + axis));
    }
    result.shape = Shape(std::span(extents.data(), rank_));
    return result;
  }

  /// Takes the array's extents and strides.
  void describe(const Handle& array, std::uintptr_t address) const {
    store(bytes_ + address_offset, address);
    for (int axis = 0; axis < axes(); ++axis) {
      store(field(axis), rank_ == 0 ? 1 : array.shape[axis]);
      store(field(axes() + axis), rank_ == 0 ? 1 : array.stride(axis));
    }
  }

 private:
  int axes() const { return rank_ == 0 ? 1 : rank_; }
  std::byte* field(int at) const { return bytes_ + address_offset + sizeof(std::int64_t) * (1 + at); }

  std::byte* bytes_;
  int rank_;
};

}  // namespace rill::detail
