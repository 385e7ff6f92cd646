// CUDASTF calls the driver API directly. These definitions look each function up at its first call, so that the
// program does not link to the driver and starts on a machine without one.

#include <cuda.h>
#include <dlfcn.h>

namespace {

template <class... Arguments>
CUresult call_driver(void* function, Arguments... arguments) {
  if (function == nullptr) return CUDA_ERROR_NOT_FOUND;
  return reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...);
}

void* find_in_driver(const char* symbol) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  return driver == nullptr ? nullptr : dlsym(driver, symbol);
}

}  // namespace

// __func__ is the name after cuda.h has renamed it to its current version, which is the symbol to look up.
#define FORWARD(name, parameters, ...)                      \
  extern "C" CUresult name parameters {                     \
    static void* const function = find_in_driver(__func__); \
    return call_driver(function, __VA_ARGS__);              \
  }

FORWARD(cuCtxFromGreenCtx, (CUcontext * context, CUgreenCtx green), context, green)
FORWARD(cuCtxGetCurrent, (CUcontext * context), context)
FORWARD(cuCtxGetDevice, (CUdevice * device), device)
FORWARD(cuCtxGetId, (CUcontext context, unsigned long long* id), context, id)
FORWARD(cuCtxPopCurrent, (CUcontext * context), context)
FORWARD(cuCtxPushCurrent, (CUcontext context), context)
FORWARD(cuCtxSetCurrent, (CUcontext context), context)
FORWARD(cuDeviceGetAttribute, (int* value, CUdevice_attribute attribute, CUdevice device), value, attribute, device)
FORWARD(cuGetErrorName, (CUresult error, const char** name), error, name)
FORWARD(cuGetErrorString, (CUresult error, const char** text), error, text)
FORWARD(cuMemAddressFree, (CUdeviceptr address, size_t size), address, size)
FORWARD(cuMemAddressReserve,
        (CUdeviceptr * address, size_t size, size_t alignment, CUdeviceptr hint, unsigned long long flags), address,
        size, alignment, hint, flags)
FORWARD(cuMemCreate,
        (CUmemGenericAllocationHandle * handle, size_t size, const CUmemAllocationProp* properties,
         unsigned long long flags),
        handle, size, properties, flags)
FORWARD(cuMemGetAllocationGranularity,
        (size_t* granularity, const CUmemAllocationProp* properties, CUmemAllocationGranularity_flags option),
        granularity, properties, option)
FORWARD(cuMemMap,
        (CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
         unsigned long long flags),
        address, size, offset, handle, flags)
FORWARD(cuMemRelease, (CUmemGenericAllocationHandle handle), handle)
FORWARD(cuMemSetAccess, (CUdeviceptr address, size_t size, const CUmemAccessDesc* access, size_t count), address, size,
        access, count)
FORWARD(cuMemUnmap, (CUdeviceptr address, size_t size), address, size)
FORWARD(cuStreamGetCtx, (CUstream stream, CUcontext* context), stream, context)
