// The solver's kernels on raw memory, for the host's reference and for the CUDA baselines.
#pragma once

#include <vector>

#include "multigrid/v_cycle.hpp"

#ifdef __CUDACC__
#define BENCH_ANYWHERE __host__ __device__
#define BENCH_POINT __device__
#else
#define BENCH_ANYWHERE
#define BENCH_POINT
#endif

namespace bench::multigrid {

struct RawGrid {
  float* data;
  int side;

  BENCH_ANYWHERE float& operator()(int y, int x) const { return data[y * side + x]; }
};

/// `Machine` owns the memory, through `float* store(values)`, and has `for_interior(side, body)`.
template <class Machine>
struct PointKernels {
  using Grid = RawGrid;
  Machine machine;

  Grid make_grid(int n, const std::vector<float>& values) { return {machine.store(values), n}; }

  void restart(int n, Grid u, Grid f, Grid change) {
    machine.for_interior(n, [=] BENCH_POINT(int y, int x) {
      f(y, x) += change(y, x);
      u(y, x) = 0;
    });
  }

  void smooth(int n, Grid out, Grid u, Grid f) {
    machine.for_interior(n, [=] BENCH_POINT(int y, int x) { out(y, x) = BENCH_RELAX(u, f, y, x); });
  }

  void residual(int n, Grid out, Grid u, Grid f) {
    machine.for_interior(n, [=] BENCH_POINT(int y, int x) { out(y, x) = BENCH_RESIDUAL(u, f, y, x); });
  }

  void coarsen(int n, Grid u, Grid f, Grid fine) {
    machine.for_interior(n, [=] BENCH_POINT(int y, int x) {
      f(y, x) = BENCH_RESTRICT(fine, 2 * y, 2 * x);
      u(y, x) = 0;
    });
  }

  void solve(int n, Grid u, Grid f) {
    machine.for_interior(n, [=] BENCH_POINT(int y, int x) { u(y, x) = BENCH_SOLVE(f, y, x); });
  }

  void correct(int n, Grid u, Grid coarse) {
    machine.for_interior(n, [=] BENCH_POINT(int y, int x) { u(y, x) += BENCH_INTERPOLATE(coarse, y, x); });
  }
};

}  // namespace bench::multigrid
