#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "backend/backend.hpp"
#include "trace/trace.hpp"

namespace rill::detail {

/// What a search for one kind of device found.
struct Discovery {
  int count = 0;
  std::string why_none;
  bool unusable = false;  ///< The hardware is there, but cannot be used.
  int processors = 0;     ///< So many of the last are CPUs, which `cpu` serves better.
};

/// A kind of device.
struct Provider {
  std::string_view kind;
  Dialect dialect;
  bool listed;  ///< By devices(), and a candidate for the default.
  Discovery (*discover)();
  std::unique_ptr<Backend> (*open)(int index);
};

/// Best first.
std::span<const Provider> providers();

Discovery discover_cuda();
std::unique_ptr<Backend> open_cuda(int index);
Discovery discover_opencl();
std::unique_ptr<Backend> open_opencl(int index);
std::unique_ptr<Backend> open_cpu(int index);
std::unique_ptr<Backend> open_sim(int index);

/// Gives the driver's status once some foreign work has ended.
using Probe = std::function<std::optional<int>()>;
/// For a CUevent, or for what is on a CUstream now. Throws DeviceError if there is no driver.
Probe probe_cuda(void* handle, bool is_event);

/// Null unless a profiler that takes NVTX ranges has started this process.
const Profiler* nvtx_profiler();

/// Whether the kernel has a driver for an NVIDIA GPU that this process can see.
bool has_nvidia_gpu();

}  // namespace rill::detail
