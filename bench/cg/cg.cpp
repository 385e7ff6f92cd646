#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "cg/sides.hpp"
#include "harness/comparison.hpp"
#include "harness/openmp.hpp"
#include "harness/registry.hpp"

namespace bench::cg {
namespace {

/// Calls `term` once for each point, and adds what it returns.
template <class Term>
double sum_over_points(unsigned side, Term term) {
  std::vector<double> rows(side);
  parallel_for(static_cast<int>(side), [&](int row) {
    double sum = 0;
    for (unsigned column = 0; column < side; ++column) sum += term(row * side + column);
    rows[row] = sum;
  });
  return std::accumulate(rows.begin(), rows.end(), 0.0);
}

std::vector<double> expected_solution(const Problem& problem) {
  const unsigned side = problem.side;
  std::vector<double> x(problem.b.size()), q(x.size()), r = problem.b, p = r;
  double rr = sum_over_points(side, [&](unsigned i) { return r[i] * r[i]; });
  for (int k = 0; k < problem.limit && rr > problem.tolerance; ++k) {
    const double alpha = rr / sum_over_points(side, [&](unsigned i) {
                           q[i] = BENCH_LAPLACIAN(p, i, side);
                           return p[i] * q[i];
                         });
    const double next = sum_over_points(side, [&](unsigned i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
      return r[i] * r[i];
    });
    parallel_for(static_cast<int>(p.size()), [&, beta = next / rr](int i) { p[i] = r[i] + beta * p[i]; });
    rr = next;
  }
  return x;
}

Outcome run(const Options& options, int default_side, int most_iterations, Target target) {
  const int side = options.elements ? static_cast<int>(std::sqrt(*options.elements)) : default_side;
  const std::vector<float> b = random_floats(side * side, 1);
  // With no more iterations than the side, the residual stays far above rounding, and every pass does them all.
  const Problem problem{static_cast<unsigned>(side), std::min(side, most_iterations), 0, {b.begin(), b.end()}};
  const std::vector<double> solution = expected_solution(problem);
  const SideFactory rill = [&] { return make_rill_side(problem, options.device); };
  const SideFactory cublas = on_gpu(options, [&](auto gpu) { return make_cublas_side(gpu, problem); });
  return compare({.metric = microseconds_per("iteration", static_cast<std::size_t>(problem.limit)),
                  .sizes = {{"side", side}, {"iterations", problem.limit}},
                  .expected = [&](int) { return Values(solution); },
                  .tolerance = 1e-8,
                  .entrants = {{"rill", rill}, {"cublas", cublas, target}}},
                 options);
}

const Registration small("cg", "conjugate gradients on 256^2 points, with the residual read in every iteration",
                         [](const Options& options) { return run(options, 256, 100, Target::faster(2)); });
const Registration large("cg-large", "cg on 8192^2 points",
                         [](const Options& options) { return run(options, 8192, 20, Target::faster(1)); });

}  // namespace
}  // namespace bench::cg
