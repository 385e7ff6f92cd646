#pragma once

// To plain C++, a __global__ function is an ordinary one.
#ifdef __CUDACC__
#define RILL_TEST_GLOBAL __global__
#else
#define RILL_TEST_GLOBAL
#endif

namespace rill::test {

RILL_TEST_GLOBAL void nvcc_add(const int* from, int* to, int amount);
/// Runs until the flag, in pinned memory, is set.
RILL_TEST_GLOBAL void nvcc_spin(const volatile int* flag);

}  // namespace rill::test
