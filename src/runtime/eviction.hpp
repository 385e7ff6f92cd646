#pragma once

#include "runtime/buffer.hpp"

namespace rill::detail {

/// Moves the device's least recently used buffers to the host, toward room for that many bytes more. Returns whether it
/// moved any. It waits for the device, with the issue mutex held.
bool evict(Engine& engine, std::size_t wanted_bytes);

/// The same for one buffer, which must be bound and have no pins.
void evict(Buffer& buffer);

}  // namespace rill::detail
