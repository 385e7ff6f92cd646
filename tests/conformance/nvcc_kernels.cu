#include "nvcc_kernels.hpp"

namespace rill::test {

__global__ void nvcc_add(const int* from, int* to, int amount) { to[threadIdx.x] = from[threadIdx.x] + amount; }

__global__ void nvcc_spin(const volatile int* flag) {
  while (*flag == 0) continue;
}

}  // namespace rill::test
