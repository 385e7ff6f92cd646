// Takes the place of the back end in a build without the CUDA headers.

#include <rill/error.hpp>

#include "backend/providers.hpp"

namespace rill::detail {

Discovery discover_cuda() {
  return {0, "Rill was built without CUDA; install the CUDA toolkit, 12.4 or later, and build it again",
          has_nvidia_gpu()};
}

Probe probe_cuda(void* /*handle*/, bool /*is_event*/) { throw DeviceError(discover_cuda().why_none); }

std::unique_ptr<Backend> open_cuda(int /*index*/) { throw DeviceError(discover_cuda().why_none); }

}  // namespace rill::detail
