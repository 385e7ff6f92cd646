#pragma once

// What gpu.hpp needs of CUDA.

namespace rill::kernel {

RILL_INLINE std::int64_t nanoseconds() {
  std::int64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)::"memory");
  return now;
}

/// The value that another thread of the warp has.
template <class T>
RILL_INLINE T from_lane(T value, int lane) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
  RILL_UNROLL for (unsigned& word : words) word = __shfl_sync(~0U, word, lane);
  memcpy(&value, words, sizeof(T));
  return value;
}

/// Leaves the total of each team, of a power of two of threads, with its first thread.
template <class Reducer, int BlockSize, class T>
RILL_INLINE T team_total(T total, int team) {
  for (int apart = 1; apart < std::min(team, 32); apart *= 2) {
    total = Reducer::combine(total, from_lane(total, threadIdx.x ^ apart));
  }
  if (team <= 32) return total;
  __shared__ Stored<T> warps[BlockSize / 32];
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = convert<Stored<T>>(total);
  __syncthreads();
  if (threadIdx.x % team >= 32) return total;
  total = convert<T>(warps[threadIdx.x / 32 + threadIdx.x % (team / 32)]);
  for (int apart = 1; apart < team / 32; apart *= 2)
    total = Reducer::combine(total, from_lane(total, threadIdx.x ^ apart));
  return total;
}

}  // namespace rill::kernel

#if __CUDA_ARCH__ >= 700
#define RILL_GRID_CONSTANT __grid_constant__
#else
#define RILL_GRID_CONSTANT
#endif

#define RILL_ENTRY(name, driver, size_bytes, block_size)                                   \
  extern "C" __global__ void __launch_bounds__(block_size)                                 \
      name(const RILL_GRID_CONSTANT rill::kernel::Words<size_bytes, 8> arguments) {        \
    rill::kernel::wait_for_earlier_kernels();                                              \
    rill::kernel::driver<rill::kernel::Kernel>(reinterpret_cast<const char*>(&arguments)); \
  }
