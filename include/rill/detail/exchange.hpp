#pragma once

// Sharing device memory with other libraries, in no library's types.

#include <cstdint>
#include <functional>
#include <memory>
#include <rill/detail/handle.hpp>
#include <rill/foreign_stream.hpp>
#include <string>

namespace rill::detail {

/// Elements that another library may use until `loan` is dropped, which any thread may do.
struct LentElements {
  void* first = nullptr;  ///< Null if there are none.
  std::shared_ptr<void> loan;
};

/// Lends the elements where they are on their device, and makes `consumer` wait for the work that conflicts.
LentElements lend_on_device(const Handle& array, Mode mode, ForeignStream consumer, const char* operation,
                            CallSite site);

/// Elements in another library's memory, as that library describes them. Nothing here is checked yet.
struct ForeignElements {
  void* data;
  std::uint64_t byte_offset;
  int rank;
  const std::int64_t* extents;
  const std::int64_t* strides;  ///< In elements. Null for row-major order with no gaps.
  ElementType type;
  bool writable;
};

/// An array over the elements, whose work waits for `producer`. `give_back` is called once, with no lock held, when the
/// array is gone and its work has ended; never if this throws.
Handle adopt(const ForeignElements& elements, Device device, ForeignStream producer, std::function<void()> give_back,
             const char* operation, CallSite site);

/// Ends when the CUDA streams or events have, with what `make` makes of their statuses.
std::shared_ptr<FutureState> when_cuda_done(const std::vector<void*>& handles, bool events,
                                            std::function<std::shared_ptr<void>(const std::vector<int>&)> make);

/// Throws Error, naming the call.
[[noreturn]] void refuse_exchange(const std::string& reason, const char* operation, CallSite site);
/// Throws DeviceError, naming the call, if it is not there.
Device device_for_exchange(const std::string& name, const char* operation, CallSite site);

}  // namespace rill::detail
