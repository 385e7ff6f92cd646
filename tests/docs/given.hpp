#pragma once

// The headers that the manual's code needs, and the names that its fragments take as given.

#include <cassert>
#include <complex>
#include <occa.hpp>
#include <rill/rill.hpp>
#include <rill/sim.hpp>

#if RILL_DLPACK
#include <rill/dlpack.hpp>
extern DLManagedTensor* in;
#endif

#if RILL_EIGEN
#include <rill/eigen.hpp>
#endif

#if RILL_MPI
#include <rill/mpi.hpp>
extern rill::mpi::Communicator world;
#endif

#if RILL_NVCC
#include <rill/cuda.hpp>
void vector_add(const float* a, const float* b, float* c, unsigned count);
#endif

#if RILL_NVCC && __has_include(<cufft.h>)
#include <cufft.h>
#define HAS_CUFFT 1
#else
#define HAS_CUFFT 0
#endif

struct Fields {
  const float* u;
  float* v;
};

RILL_KERNEL(collide, (std::int64_t i, rill::View<float> f, rill::View<const int> nodes), { f[nodes[i]] += 1; });

extern rill::Array<float> a, b, c, u, v, x, field, sums, total;
extern rill::Array<int> edge_nodes, inner_nodes;
extern rill::Array<unsigned> input, result;
extern rill::NativeKernel<Fields> step;
extern rill::ForeignStream stream;
extern std::vector<float> values;
extern unsigned blocks, count;
extern int n, other;
