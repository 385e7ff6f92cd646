#pragma once

// The host as a place to run kernels: what `cpu` and `sim` share.

#include <cstdint>
#include <memory>

#include "backend/backend.hpp"
#include "base/host_info.hpp"

namespace rill::detail {

/// Runs a kernel for the work from `begin` to `end`.
using HostEntry = void (*)(const std::byte* arguments, std::int64_t begin, std::int64_t end);

/// Compiles with the system's C++ compiler, for this processor. The code stays loaded until the process ends.
HostEntry compile_for_host(const KernelSource& source);

std::shared_ptr<void> allocate_on_host(std::size_t size_bytes);
void transfer_on_host(const std::byte* arguments);

}  // namespace rill::detail
