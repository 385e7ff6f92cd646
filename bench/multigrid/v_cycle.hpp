// V(2,2)-cycles for the 2-D Poisson equation with a zero boundary: the schedule and the arithmetic of all sides.
//
// A grid has 2^k + 1 points a side, and kernels run on its interior. Right-hand sides are scaled by the squared
// spacing. Every product is by a power of two, hence exact, so contraction into FMA changes nothing and all sides agree
// bit for bit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "harness/values.hpp"

#define BENCH_CROSS(u, y, x) ((u((y) - 1, x) + u((y) + 1, x)) + (u(y, (x) - 1) + u(y, (x) + 1)))
#define BENCH_CORNERS(u, y, x) \
  ((u((y) - 1, (x) - 1) + u((y) - 1, (x) + 1)) + (u((y) + 1, (x) - 1) + u((y) + 1, (x) + 1)))
#define BENCH_RESIDUAL(u, f, y, x) (f(y, x) + (BENCH_CROSS(u, y, x) - 4.0F * u(y, x)))
// Jacobi, damped by 3/4.
#define BENCH_RELAX(u, f, y, x) (u(y, x) + (0.25F * BENCH_RESIDUAL(u, f, y, x) - 0.0625F * BENCH_RESIDUAL(u, f, y, x)))
// Full weighting around a fine point, times 4 for the doubled spacing.
#define BENCH_RESTRICT(r, y, x) (r(y, x) + (0.5F * BENCH_CROSS(r, y, x) + 0.25F * BENCH_CORNERS(r, y, x)))
// Bilinear interpolation at a fine point.
#define BENCH_ROW_PAIR(c, row, x) (c(row, (x) / 2) + c(row, ((x) + 1) / 2))
#define BENCH_INTERPOLATE(c, y, x) (0.25F * (BENCH_ROW_PAIR(c, (y) / 2, x) + BENCH_ROW_PAIR(c, ((y) + 1) / 2, x)))
// The coarsest grid has one unknown.
#define BENCH_SOLVE(f, y, x) (0.25F * f(y, x))

namespace bench::multigrid {

/// A pass changes the right-hand side, and solves for it from a zero guess.
struct Problem {
  int side = 0;    ///< Of the finest grid.
  int cycles = 0;  ///< Per pass.
};

constexpr int kernels_per_cycle(int side) { return side > 3 ? 7 + kernels_per_cycle(side / 2 + 1) : 1; }

/// `Kernels` has a type Grid, `make_grid(side, values)`, and the kernels called below, each of which takes the side
/// of the grid that it runs on.
template <class Kernels>
class Solver {
 public:
  using Grid = typename Kernels::Grid;

  Solver(const Problem& problem, Kernels& kernels)
      : kernels_(kernels), cycles_(problem.cycles), change_(random_grid(problem.side, 1)) {
    for (int n = problem.side; n >= 3; n = n / 2 + 1) {
      levels_.push_back({n, zero_grid(n), zero_grid(n), n == problem.side ? random_grid(n, 2) : zero_grid(n)});
    }
  }

  /// The start of a pass. Nothing else is carried from one pass to the next.
  void restart() { kernels_.restart(levels_[0].n, levels_[0].u, levels_[0].f, change_); }

  void pass() {
    restart();
    for (int cycle = 0; cycle < cycles_; ++cycle) v_cycle();
  }

  [[nodiscard]] const Grid& solution() const { return levels_[0].u; }

 private:
  struct Level {
    int n;
    Grid u;
    Grid scratch;
    Grid f;
  };

  Grid zero_grid(int n) {
    const auto side = static_cast<std::size_t>(n);
    return kernels_.make_grid(n, std::vector<float>(side * side));
  }

  Grid random_grid(int n, std::uint32_t seed) {
    return kernels_.make_grid(n, random_floats(std::int64_t{n} * n, seed));
  }

  void smooth_twice(Level& level) {
    kernels_.smooth(level.n, level.scratch, level.u, level.f);
    kernels_.smooth(level.n, level.u, level.scratch, level.f);
  }

  void v_cycle() {
    const std::size_t coarsest = levels_.size() - 1;
    for (std::size_t k = 0; k < coarsest; ++k) {
      Level& fine = levels_[k];
      Level& coarse = levels_[k + 1];
      smooth_twice(fine);
      kernels_.residual(fine.n, fine.scratch, fine.u, fine.f);
      kernels_.coarsen(coarse.n, coarse.u, coarse.f, fine.scratch);
    }
    kernels_.solve(levels_[coarsest].n, levels_[coarsest].u, levels_[coarsest].f);
    for (std::size_t k = coarsest; k > 0; --k) {
      Level& fine = levels_[k - 1];
      kernels_.correct(fine.n, fine.u, levels_[k].u);
      smooth_twice(fine);
    }
  }

  Kernels& kernels_;
  int cycles_;
  Grid change_;
  std::vector<Level> levels_;
};

}  // namespace bench::multigrid
