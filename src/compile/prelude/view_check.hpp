#pragma once

// What a kernel does at each use of a view, with RILL_MODE=check. The host sees this file too.

#include <cstdint>
#include <rill/atomic.hpp>

namespace rill::detail {

/// One view in one call. After it is an element that stands in for those out of bounds.
struct ViewCheck {
  static constexpr std::uint32_t out_of_bounds = 1, unwritten = 2, shared = 3;
  static constexpr int stand_in_offset = 256;

  // An element's state is a claim, or 0, and its lowest bit says whether it has been written.
  static constexpr std::uint64_t claim_of(std::uint64_t partition, std::uint64_t part) {
    return partition << 17 | part << 1;
  }
  static constexpr std::uint64_t part_of(std::uint64_t state) { return state >> 1 & 0xffff; }

  /// Whether the element is there. `states` is the address of the first element's, or 0 if none are kept.
  bool admits(int rank, const std::int64_t* at, const std::int64_t* extents, const std::int64_t* strides,
              std::uint64_t states) {
    std::int64_t offset = 0;
    for (int axis = 0; axis < rank; ++axis) {
      if (at[axis] < -margins[axis] || at[axis] >= extents[axis] + margins[axis]) {
        note(out_of_bounds, rank, at, 0);
        return false;
      }
      offset += at[axis] * strides[axis];
    }
    if (states == 0) return true;
    std::uint64_t& state = reinterpret_cast<std::uint64_t*>(states)[offset];
    const std::uint64_t old = state;
    if (((old | writes) & 1) == 0) note(unwritten, rank, at, old);
    if (claim != 0 && old >> 17 == claim >> 17 && part_of(old) != part_of(claim)) note(shared, rank, at, old);
    if (claim != 0 || writes != 0) state = claim | (old & 1) | writes;
    return true;
  }

  void note(std::uint32_t kind, int rank, const std::int64_t* at, std::uint64_t state) {
    if (fault != 0 || atomic_compare_exchange(fault, 0U, kind) != 0) return;
    for (int axis = 0; axis < rank; ++axis) index[axis] = at[axis];
    state_found = state;
  }

  std::uint64_t claim;
  std::uint64_t writes;  ///< 0 or 1.
  std::int64_t margins[6];

  std::uint32_t has_escaped;  ///< The kernel has taken the address, and so may write unseen.
  std::uint32_t fault;
  std::int64_t index[6];
  std::uint64_t state_found;
};

}  // namespace rill::detail
