#include <cuda_runtime.h>

#include <string>
#include <string_view>

#include "gpu/handles.cuh"
#include "gpu/select.hpp"

namespace bench {

Gpu select_gpu(const std::string& device) {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    int driver_version = 0;
    cudaDriverGetVersion(&driver_version);
    throw Unavailable(driver_version == 0 ? "no CUDA driver" : cudaGetErrorString(status));
  }
  constexpr std::string_view prefix = "cuda:";
  if (device.compare(0, prefix.size(), prefix) != 0) throw Unavailable("a GPU baseline, but Rill runs on " + device);
  check(cudaSetDevice(std::stoi(device.substr(prefix.size()))), "cudaSetDevice");
  cudaGetLastError();  // An earlier side's error must not be blamed on this one.
  return {};
}

}  // namespace bench
