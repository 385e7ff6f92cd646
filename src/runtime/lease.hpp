#pragma once

#include <functional>
#include <memory>

#include "runtime/buffer.hpp"

namespace rill::detail {

/// Where some elements are in the address space, which the host and the GPUs share.
struct Footprint {
  Region elements;  ///< Counted from address 0.
  std::size_t element_bytes;
  std::uintptr_t begin;
  std::uintptr_t end;
  bool written;
};

/// Starts Rill's use of another library's memory, which a new buffer has adopted. Once the result is dropped, under
/// any lock, and the Ops on the buffer have ended, one of Rill's threads calls `give_back`. Until then the buffer is
/// never dead, so no write to it is left out.
///
/// Two buffers over the same elements would hide their conflicts. So if either is written, this throws Error while the
/// other's lease is held, and after that the new buffer's Ops wait for the old one's.
std::shared_ptr<void> take_lease(Buffer& buffer, const Footprint& footprint, std::function<void()> give_back,
                                 const Origin& origin);

/// Ends a lease now, with no call of its `give_back`, for a holder who knows that the Ops on the buffer have ended.
void cancel_lease(std::shared_ptr<void> lease);

}  // namespace rill::detail
