#pragma once

#include <map>
#include <shared_mutex>

#include "backend/backend.hpp"
#include "backend/opencl/hardware.hpp"

namespace rill::detail::opencl {

/// OpenCL's buffers have no addresses, so each gets a made-up one, in a range of its own that no host memory has.
/// Arithmetic on it works, to 2 TiB either way.
class Memory {
 public:
  struct Place {
    cl_mem buffer;
    std::int64_t offset_bytes;
  };

  explicit Memory(Context& context) : context_(context) {}

  /// Null if there is no room.
  std::shared_ptr<void> allocate(Space space, std::size_t size_bytes);
  /// 0 is in no buffer. Throws DeviceError for any other address that is not the device's.
  Place find(std::uintptr_t address);
  bool is_pinned(const void* address);
  /// Queues a copy between any two addresses, of which at least one is the device's.
  void copy(cl_command_queue queue, const Transfer& transfer, bool blocks = false);

 private:
  std::shared_ptr<void> on_device(Owned<cl_mem> buffer);
  std::shared_ptr<void> on_host(Owned<cl_mem> buffer, std::size_t size_bytes);

  Context& context_;

  std::shared_mutex mutex_;  ///< Guards what follows.
  std::vector<cl_mem> buffers_;
  std::vector<std::size_t> free_places_;
  std::map<std::uintptr_t, std::size_t, std::greater<>> pinned_;  ///< Sizes by address.
};

}  // namespace rill::detail::opencl
