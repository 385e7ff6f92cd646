// A particle code in outline: most kernels of a step work on fields, a few on a number of particles that drifts.

#include <algorithm>
#include <cstdint>

#include "harness/registry.hpp"
#include "program/contest.hpp"

namespace bench {
namespace {

constexpr unsigned kernels_per_step = 30;
constexpr unsigned particle_kernels = 5;
constexpr unsigned fields = 3;
constexpr unsigned particles = fields;  // The array after the fields.

/// Moves by 1% in every step, and turns round at the capacity and at half of it.
class DriftingCount {
 public:
  explicit DriftingCount(int capacity) : capacity_(capacity), count_(capacity) {}

  int next() {
    const int change = std::max(1, (count_ + 50) / 100);
    if (count_ + change > capacity_) growing_ = false;
    if (count_ - change < capacity_ / 2) growing_ = true;
    count_ = std::clamp(growing_ ? count_ + change : count_ - change, 1, capacity_);
    return count_;
  }

 private:
  int capacity_;
  int count_;
  bool growing_ = false;
};

/// Each kernel reads what the one before it wrote, so none can overlap.
void append_step(Calls& calls, int elements, int count) {
  unsigned previous = particles;
  for (unsigned k = 1; k <= kernels_per_step; ++k) {
    const bool on_particles = k % (kernels_per_step / particle_kernels) == 0;
    const unsigned out = on_particles ? particles : k % fields;
    calls.push_back({.kernel = Kernel::blend, .count = on_particles ? count : elements, .out = out, .in = {previous}});
    previous = out;
  }
}

Outcome run_drift(const Options& options) {
  // Enough for 1% to be many elements, and for the number of blocks to change too.
  const int elements = options.elements.value_or(4096);
  const int steps = std::max(1, kernels_per_pass(options) / static_cast<int>(kernels_per_step));
  const auto calls_of = [=](int pass) {
    DriftingCount count(elements);
    for (std::int64_t step = 0; step < std::int64_t{pass} * steps; ++step) count.next();
    Calls calls;
    for (int step = 0; step < steps; ++step) append_step(calls, elements, count.next());
    return calls;
  };
  const Program program{.arrays = fields + 1, .elements = elements, .calls = calls_of};
  return Contest(program, options).rill().stream(Target::faster(2.5)).run();
}

const Registration drift("drift", "a 30-kernel step, 5 of them on a count that moves 1% a step", run_drift);

}  // namespace
}  // namespace bench
