#pragma once

#include <cuda.h>

#include <rill/device.hpp>
#include <string>

#include "backend/symbols.hpp"

namespace rill::detail::cuda {

// The header maps some names to versioned ones, such as cuMemAlloc_v2; members and symbols both follow it.
#if CUDA_VERSION < 13000
#define cuGraphAddDependencies cuGraphAddDependencies_v2  // NOLINT(readability-identifier-naming)
#endif
// clang-format off
#define RILL_DRIVER_FUNCTIONS(X) \
  X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) \
  X(cuDeviceGet) X(cuDeviceGetCount) X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDeviceTotalMem) \
  X(cuDevicePrimaryCtxRetain) X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuThreadExchangeStreamCaptureMode) \
  X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost) X(cuMemcpyAsync) \
  X(cuModuleLoadData) X(cuModuleGetFunction) X(cuLaunchKernelEx) \
  X(cuStreamWaitEvent) X(cuEventCreate) X(cuEventRecord) X(cuEventQuery) X(cuStreamQuery) \
  X(cuGraphCreate) X(cuGraphDestroy) X(cuGraphAddKernelNode) X(cuGraphAddMemcpyNode) X(cuGraphAddDependencies) \
  X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuFuncGetName) X(cuCtxGetCurrent) X(cuEventDestroy) \
  X(cuCtxGetStreamPriorityRange) X(cuStreamCreateWithPriority) X(cuStreamDestroy) X(cuStreamGetCtx) X(cuGraphKernelNodeSetAttribute) \
  X(cuStreamBeginCapture) X(cuStreamEndCapture) X(cuGraphAddChildGraphNode) X(cuGraphExecChildGraphNodeSetParams) \
  X(cuPointerGetAttributes) X(cuDeviceCanAccessPeer) X(cuCtxEnablePeerAccess) X(cuStreamSynchronize) \
  X(cuGraphInstantiate) X(cuGraphLaunch) X(cuGraphExecDestroy) \
  X(cuGraphExecKernelNodeSetParams) X(cuGraphExecMemcpyNodeSetParams)
// clang-format on

/// Throws DeviceError if the library lacks it.
void* find_symbol(void* library, const char* name);

/// Opens the newest `lib<name>.so.<major>` of the toolkit that a driver of this major version runs. Null if there is
/// none.
void* open_toolkit_library(const char* name, int driver_major);
int driver_major_version();
int device_attribute(CUdevice device, CUdevice_attribute which);
/// As the driver numbers it, for the current context.
int driver_priority(Priority priority);
/// Of the current context. It does not wait for the legacy default stream.
CUstream create_stream(Priority priority);

/// The driver API, found at run time.
struct Driver {
  explicit Driver(void* library){RILL_DRIVER_FUNCTIONS(RILL_FIND_FUNCTION)}

  RILL_DRIVER_FUNCTIONS(RILL_DECLARE_FUNCTION)  // NOLINT(readability-identifier-naming): the driver's names.
};

/// Throws DeviceError if there is no driver, or it is too old.
const Driver& driver();

[[noreturn]] void throw_error(CUresult result, const char* action);

/// Throws DeviceError, saying that `action` failed and why.
inline void check(CUresult result, const char* action) {
  if (result != CUDA_SUCCESS) throw_error(result, action);
}

/// Makes a context current, and then leaves the thread's as it was. If it cannot, the next call says why.
class CurrentContext {
 public:
  explicit CurrentContext(CUcontext context) : pushed_(driver().cuCtxPushCurrent(context) == CUDA_SUCCESS) {
    if (pushed_) driver().cuThreadExchangeStreamCaptureMode(&mode_);
  }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() {
    if (!pushed_) return;
    driver().cuThreadExchangeStreamCaptureMode(&mode_);
    CUcontext popped = nullptr;
    driver().cuCtxPopCurrent(&popped);
  }

 private:
  bool pushed_;
  /// In any other, a capture that the program has open forbids Rill's polls and allocations.
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

}  // namespace rill::detail::cuda
