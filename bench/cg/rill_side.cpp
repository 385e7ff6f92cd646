#include "harness/rill_side.hpp"

#include <cstdint>
#include <memory>
#include <rill/rill.hpp>
#include <string>

#include "cg/sides.hpp"

namespace bench::cg {
namespace {

RILL_KERNEL(laplacian, (std::int64_t index, rill::View<double> q, rill::View<const double> p, unsigned side), {
  const auto i = static_cast<unsigned>(index);
  q[i] = BENCH_LAPLACIAN(p, i, side);
});

class RillCgSide final : public RillSide {
 public:
  RillCgSide(const Problem& problem, const std::string& device_name)
      : RillSide(device_name), problem_(problem), b_(rill::array(problem.b, device())), x_(b_), r_(b_), p_(b_), q_(b_) {
    rill::sync();
  }

  void prepare(int /*pass*/) override {
    x_.fill(0);
    r_ = b_;
    p_ = b_;
    rill::sync();
  }

  void run() override {
    auto rr = rill::dot(r_, r_);
    for (int k = 0; k < problem_.limit && rr.item() > problem_.tolerance; ++k) {
      laplacian(rill::Range{p_.size()}, q_, p_, problem_.side);
      auto alpha = rr / rill::dot(p_, q_);
      x_ += alpha * p_;
      r_ -= alpha * q_;
      auto next = rill::dot(r_, r_);
      p_ = r_ + (next / rr) * p_;
      rr = next;
    }
    rill::sync();
  }

  Values result() override { return x_.to_vector(); }

 private:
  const Problem& problem_;
  rill::Array<double> b_, x_, r_, p_, q_;
};

}  // namespace

std::unique_ptr<Side> make_rill_side(const Problem& problem, const std::string& device) {
  return std::make_unique<RillCgSide>(problem, device);
}

}  // namespace bench::cg
