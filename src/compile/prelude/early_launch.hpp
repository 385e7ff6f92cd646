#pragma once

// Under CUDA, a kernel may be launched while the one before it still runs, so it first waits for that one. Nothing in
// such a kernel may be __restrict__ or use __ldg: those loads can move above the wait.

namespace rill::kernel {

RILL_INLINE void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  // The next kernel's blocks would take the place of a large grid's own.
  if (gridDim.x <= 512) asm volatile("griddepcontrol.launch_dependents;");
#endif
}

}  // namespace rill::kernel
