#include "harness/rill_side.hpp"

#include <memory>
#include <rill/rill.hpp>
#include <string>
#include <vector>

#include "multigrid/sides.hpp"

namespace bench::multigrid {
namespace {

// Index (0, 0) is the first interior point.

RILL_KERNEL(restart_kernel,
            (rill::Index<2> i, rill::View<float, 2> u, rill::View<float, 2> f, rill::View<const float, 2> change), {
              f(i[0] + 1, i[1] + 1) += change(i[0] + 1, i[1] + 1);
              u(i[0] + 1, i[1] + 1) = 0;
            });

RILL_KERNEL(smooth_kernel,
            (rill::Index<2> i, rill::View<float, 2> out, rill::View<const float, 2> u, rill::View<const float, 2> f),
            { out(i[0] + 1, i[1] + 1) = BENCH_RELAX(u, f, i[0] + 1, i[1] + 1); });

RILL_KERNEL(residual_kernel,
            (rill::Index<2> i, rill::View<float, 2> out, rill::View<const float, 2> u, rill::View<const float, 2> f),
            { out(i[0] + 1, i[1] + 1) = BENCH_RESIDUAL(u, f, i[0] + 1, i[1] + 1); });

RILL_KERNEL(coarsen_kernel,
            (rill::Index<2> i, rill::View<float, 2> u, rill::View<float, 2> f, rill::View<const float, 2> fine), {
              f(i[0] + 1, i[1] + 1) = BENCH_RESTRICT(fine, 2 * (i[0] + 1), 2 * (i[1] + 1));
              u(i[0] + 1, i[1] + 1) = 0;
            });

RILL_KERNEL(solve_kernel, (rill::Index<2> i, rill::View<float, 2> u, rill::View<const float, 2> f),
            { u(i[0] + 1, i[1] + 1) = BENCH_SOLVE(f, i[0] + 1, i[1] + 1); });

RILL_KERNEL(correct_kernel, (rill::Index<2> i, rill::View<float, 2> u, rill::View<const float, 2> coarse),
            { u(i[0] + 1, i[1] + 1) += BENCH_INTERPOLATE(coarse, i[0] + 1, i[1] + 1); });

auto interior(int n) { return rill::Range{n - 2, n - 2}; }

struct RillKernels {
  using Grid = rill::Array<float>;
  rill::Device device;

  [[nodiscard]] Grid make_grid(int n, const std::vector<float>& values) const {
    return rill::array(values, {n, n}, device);
  }

  static void restart(int n, Grid& u, Grid& f, const Grid& change) { restart_kernel(interior(n), u, f, change); }
  static void smooth(int n, Grid& out, const Grid& u, const Grid& f) { smooth_kernel(interior(n), out, u, f); }
  static void residual(int n, Grid& out, const Grid& u, const Grid& f) { residual_kernel(interior(n), out, u, f); }
  static void coarsen(int n, Grid& u, Grid& f, const Grid& fine) { coarsen_kernel(interior(n), u, f, fine); }
  static void solve(int n, Grid& u, const Grid& f) { solve_kernel(interior(n), u, f); }
  static void correct(int n, Grid& u, const Grid& coarse) { correct_kernel(interior(n), u, coarse); }
};

class RillMultigridSide final : public RillSide {
 public:
  RillMultigridSide(const Problem& problem, const std::string& device_name)
      : RillSide(device_name), kernels_{device()}, solver_(problem, kernels_) {
    rill::sync();
  }

  void run() override {
    solver_.pass();
    rill::sync();
  }

  Values result() override { return solver_.solution().to_vector(); }

 private:
  RillKernels kernels_;
  Solver<RillKernels> solver_;
};

}  // namespace

std::unique_ptr<Side> make_rill_side(const Problem& problem, const std::string& device) {
  return std::make_unique<RillMultigridSide>(problem, device);
}

}  // namespace bench::multigrid
