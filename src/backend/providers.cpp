#include "backend/providers.hpp"

#include <unistd.h>

#include <array>

namespace rill::detail {

std::span<const Provider> providers() {
  static constexpr std::array all{
      Provider{"cuda", Dialect::cuda, true, discover_cuda, open_cuda},
      Provider{"opencl", Dialect::opencl, true, discover_opencl, open_opencl},
      Provider{"cpu", Dialect::host, true, [] { return Discovery{1}; }, open_cpu},
      Provider{"sim", Dialect::host, false, [] { return Discovery{8}; }, open_sim},
  };
  return all;
}

bool has_nvidia_gpu() { return access("/dev/nvidiactl", F_OK) == 0; }

}  // namespace rill::detail
