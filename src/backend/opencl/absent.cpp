// Takes the place of the back end in a build without the OpenCL headers.

#include <rill/error.hpp>

#include "backend/providers.hpp"

namespace rill::detail {

Discovery discover_opencl() {
  return {0, "Rill was built without OpenCL; install opencl-c-headers, and build it again"};
}

std::unique_ptr<Backend> open_opencl(int /*index*/) { throw DeviceError(discover_opencl().why_none); }

}  // namespace rill::detail
