#pragma once

// What gpu.hpp needs of OpenCL, which has no warps.

namespace rill::kernel {

/// So that it is moved by one instruction.
template <>
struct Words<16, 16> {
  __uint4 words;
};

/// Leaves the total of each team, of a power of two of threads, with its first thread. All of the block must call it.
template <class Reducer, int BlockSize, class T>
RILL_INLINE T team_total(T total, int team) {
  __shared__ Stored<T> totals[BlockSize];
  const int member = threadIdx.x & (team - 1);
  totals[threadIdx.x] = convert<Stored<T>>(total);
  // Each round takes eight to one, since a barrier costs more than the loads.
  for (int count = team; count > 1; count = (count + 7) / 8) {
    const int left = (count + 7) / 8;
    rill_opencl::barrier(__opencl("CLK_LOCAL_MEM_FENCE"));
    if (member < left) {
      for (int other = left; other < count; other += left)
        total = Reducer::combine(total, convert<T>(totals[threadIdx.x + other]));
      totals[threadIdx.x] = convert<Stored<T>>(total);
    }
  }
  return total;
}

}  // namespace rill::kernel

// The back end adds the kernel, which puts its buffers' addresses among the arguments and calls this.
#define RILL_ENTRY(name, driver, size_bytes, block_size) \
  RILL_INLINE void rill_run(const char* arguments) { rill::kernel::driver<rill::kernel::Kernel>(arguments); }
