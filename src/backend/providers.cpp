#include "backend/providers.hpp"

#include <unistd.h>

#include <array>

namespace rill::detail {

std::span<const Provider> providers() {
  static constexpr std::array all{
      Provider{"cuda", true, discover_cuda, open_cuda},
      Provider{"cpu", true, [] { return Discovery{1}; }, open_cpu},
      Provider{"sim", false, [] { return Discovery{8}; }, open_sim},
  };
  return all;
}

bool has_nvidia_gpu() { return access("/dev/nvidiactl", F_OK) == 0; }

}  // namespace rill::detail
