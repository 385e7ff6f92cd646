#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>
#include <vector>

#include "backend/symbols.hpp"

namespace rill::detail::opencl {

// clang-format off
#define RILL_OPENCL_FUNCTIONS(X) \
  X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo) X(clCreateContext) \
  X(clCreateCommandQueue) X(clFlush) X(clFinish) X(clEnqueueMarkerWithWaitList) X(clEnqueueBarrierWithWaitList) \
  X(clGetEventInfo) X(clGetEventProfilingInfo) X(clWaitForEvents) X(clRetainEvent) X(clReleaseEvent) \
  X(clCreateBuffer) X(clGetMemObjectInfo) X(clReleaseMemObject) X(clEnqueueMigrateMemObjects) X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject) \
  X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer) X(clEnqueueCopyBuffer) X(clEnqueueFillBuffer) \
  X(clCreateProgramWithSource) X(clCreateProgramWithBinary) X(clBuildProgram) X(clGetProgramBuildInfo) \
  X(clGetProgramInfo) X(clReleaseProgram) X(clCreateKernel) X(clReleaseKernel) X(clGetKernelInfo) X(clGetKernelArgInfo) \
  X(clGetKernelWorkGroupInfo) X(clSetKernelArg) X(clEnqueueNDRangeKernel)
// clang-format on

/// Throws DeviceError if the library lacks it.
void* find_symbol(void* library, const char* name);

/// The ICD loader, found at run time.
struct Api {
  explicit Api(void* library){RILL_OPENCL_FUNCTIONS(RILL_FIND_FUNCTION)}

  RILL_OPENCL_FUNCTIONS(RILL_DECLARE_FUNCTION)  // NOLINT(readability-identifier-naming): OpenCL's names.
};

/// Throws DeviceError if there is no loader.
const Api& api();

/// As the headers name it.
std::string describe_status(cl_int status);

/// Throws DeviceError, saying that `action` failed and why.
void check(cl_int status, const char* action);

/// Calls a function that makes an object, and whose last parameter takes its status.
template <class Make, class... Arguments>
auto make_checked(const char* action, Make make, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto made = make(arguments..., &status);
  check(status, action);
  return made;
}

/// Calls a clGet...Info function, which takes these arguments before its last three.
template <class T, class Get, class... Arguments>
T query(Get get, Arguments... arguments) {
  T value{};
  if constexpr (requires { value.resize(0); }) {
    std::size_t size_bytes = 0;
    check(get(arguments..., 0, nullptr, &size_bytes), "a query");
    value.resize(size_bytes / sizeof(value[0]));
    if (size_bytes > 0) check(get(arguments..., size_bytes, value.data(), nullptr), "a query");
    if constexpr (std::is_same_v<T, std::string>) value.resize(std::min(value.find('\0'), value.size()));
  } else {
    check(get(arguments..., sizeof(T), &value, nullptr),
          "a query");  // NOLINT(bugprone-sizeof-expression): or a handle.
  }
  return value;
}

struct Release {
  void operator()(cl_mem memory) const { api().clReleaseMemObject(memory); }
  void operator()(cl_event event) const { api().clReleaseEvent(event); }
  void operator()(cl_program program) const { api().clReleaseProgram(program); }
  void operator()(cl_kernel kernel) const { api().clReleaseKernel(kernel); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

}  // namespace rill::detail::opencl
