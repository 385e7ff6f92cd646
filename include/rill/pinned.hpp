#pragma once

#include <cstddef>
#include <rill/device.hpp>
#include <vector>

namespace rill {
namespace detail {

void* allocate_pinned(Device device, std::size_t count, std::size_t element_bytes);
void free_pinned(void* address) noexcept;

}  // namespace detail

/// Host memory that a device copies with no staging, from its pool. It counts toward RILL_PINNED_LIMIT (on `cpu`,
/// RILL_MEMORY_LIMIT), beyond which allocating throws OutOfMemory.
template <class T>
class PinnedAllocator {
 public:
  static_assert(alignof(T) <= 256);
  using value_type = T;

  PinnedAllocator() = default;
  PinnedAllocator(Device device) noexcept : device_(device) {}
  template <class U>
  PinnedAllocator(const PinnedAllocator<U>& other) noexcept : device_(other.device()) {}

  T* allocate(std::size_t count) const { return static_cast<T*>(detail::allocate_pinned(device_, count, sizeof(T))); }
  void deallocate(T* address, std::size_t /*count*/) const noexcept { detail::free_pinned(address); }
  Device device() const noexcept { return device_; }

  /// Each frees what any other has allocated.
  friend bool operator==(const PinnedAllocator&, const PinnedAllocator&) noexcept { return true; }

 private:
  Device device_ = default_device();
};

template <class T>
using PinnedVector = std::vector<T, PinnedAllocator<T>>;

}  // namespace rill
