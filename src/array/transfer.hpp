// Copies between arrays and the program's own memory, by the way that suits their size and where the elements are.
#pragma once

#include "array/host_access.hpp"

namespace rill::detail {

/// From this size on, contiguous elements go straight between the device and the program's memory.
inline constexpr std::size_t direct_bytes = 128 << 10;

/// Gives a new storage its elements before it returns.
void fill_new(Storage& storage, const void* data, const Origin& origin);

/// For a contiguous array that is worth a direct copy. It waits for the array's uses.
void write_directly(const Handle& array, const void* from, const Origin& origin);

/// Whether the array is large, and normally in a device's own memory.
bool is_worth_a_direct_copy(const Handle& array);
/// The same, but it has gaps, which a kernel should close first.
inline bool needs_packing(const Handle& array) {
  return is_worth_a_direct_copy(array) && !region_of(array).contiguous();
}
inline Handle packed_for_reading(const Handle& array, CallSite site) {
  return needs_packing(array) ? clone(array, site) : array;
}

/// Between the elements of a task that is running, and contiguous memory. `direct` says that this is a device's memory
/// which the array's device reaches.
void copy_out(const HostTask& task, const HostAccess::Placed& place, void* to);
void copy_in(const HostTask& task, const HostAccess::Placed& place, const void* from, bool direct = false);

}  // namespace rill::detail
