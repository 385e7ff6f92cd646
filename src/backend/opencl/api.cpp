#include "backend/opencl/api.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <rill/error.hpp>

namespace rill::detail::opencl {

void* find_symbol(void* library, const char* name) {
  void* symbol = dlsym(library, name);
  if (symbol == nullptr) throw DeviceError(fmt::format("{}; Rill needs OpenCL 1.2 or later", dlerror()));
  return symbol;
}

const Api& api() {
  static const Api loaded = [] {
    void* library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw DeviceError(fmt::format("OpenCL's ICD loader cannot be loaded ({})", dlerror()));
    return Api(library);
  }();
  return loaded;
}

std::string describe_status(cl_int status) {
#define RILL_STATUS(name) \
  case name:              \
    return #name;
  // clang-format off
  switch (status) {
    RILL_STATUS(CL_DEVICE_NOT_AVAILABLE) RILL_STATUS(CL_COMPILER_NOT_AVAILABLE) RILL_STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE)
    RILL_STATUS(CL_OUT_OF_RESOURCES) RILL_STATUS(CL_OUT_OF_HOST_MEMORY) RILL_STATUS(CL_BUILD_PROGRAM_FAILURE)
    RILL_STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) RILL_STATUS(CL_INVALID_VALUE) RILL_STATUS(CL_INVALID_COMMAND_QUEUE)
    RILL_STATUS(CL_INVALID_BUILD_OPTIONS) RILL_STATUS(CL_INVALID_ARG_SIZE) RILL_STATUS(CL_INVALID_WORK_GROUP_SIZE)
    RILL_STATUS(CL_INVALID_WORK_ITEM_SIZE) RILL_STATUS(CL_INVALID_GLOBAL_WORK_SIZE) RILL_STATUS(CL_INVALID_BUFFER_SIZE)
    default: return fmt::format("OpenCL's error {}", status);
  }
  // clang-format on
}

void check(cl_int status, const char* action) {
  if (status != CL_SUCCESS) throw DeviceError(fmt::format("{} failed: {}", action, describe_status(status)));
}

}  // namespace rill::detail::opencl
