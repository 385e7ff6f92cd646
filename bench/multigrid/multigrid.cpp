#include <algorithm>
#include <cstdint>
#include <deque>
#include <vector>

#include "harness/comparison.hpp"
#include "harness/registry.hpp"
#include "multigrid/point_kernels.hpp"
#include "multigrid/sides.hpp"

namespace bench::multigrid {
namespace {

class HostMachine {
 public:
  float* store(const std::vector<float>& values) { return grids_.emplace_back(values).data(); }

  template <class Body>
  void for_interior(int side, Body body) const {
    for (int y = 1; y < side - 1; ++y) {
      for (int x = 1; x < side - 1; ++x) body(y, x);
    }
  }

 private:
  std::deque<std::vector<float>> grids_;
};

std::vector<float> expected_solution(const Problem& problem, int passes) {
  PointKernels<HostMachine> kernels;
  Solver solver(problem, kernels);
  for (int pass = 1; pass < passes; ++pass) solver.restart();
  solver.pass();
  const RawGrid u = solver.solution();
  return {u.data, u.data + std::int64_t{u.side} * u.side};
}

/// The largest grid with at most that many points, but no smaller than the coarsest.
int side_for(int elements) {
  int side = 3;
  for (int finer = 5; std::int64_t{finer} * finer <= elements; finer = 2 * finer - 1) side = finer;
  return side;
}

Outcome run(const Options& options) {
  const int side = side_for(options.elements.value_or(1025 * 1025));
  const int cycles = options.kernels ? std::max(1, *options.kernels / kernels_per_cycle(side)) : 10;
  const Problem problem{side, cycles};
  const SideFactory rill = [&] { return make_rill_side(problem, options.device); };
  const SideFactory stream = on_gpu(options, [&](auto gpu) { return make_stream_side(gpu, problem); });
  const SideFactory graph = on_gpu(options, [&](auto gpu) { return make_graph_side(gpu, problem); });
  return compare({.metric = microseconds_per("cycle", static_cast<std::size_t>(cycles)),
                  .sizes = {{"side", side}, {"cycles", cycles}, {"kernels_per_cycle", kernels_per_cycle(side)}},
                  .expected = [&](int passes) { return expected_solution(problem, passes); },
                  .entrants = {{"rill", rill}, {"stream", stream, Target::faster(2.5)}, {"graph", graph}}},
                 options);
}

const Registration multigrid("multigrid", "V-cycles for the 2-D Poisson equation, from 1025^2 points down to 3^2", run);

}  // namespace
}  // namespace bench::multigrid
