// Whether memory stays constant in a program that launches and never waits.

#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <rill/rill.hpp>

#include "harness/registry.hpp"
#include "program/contest.hpp"

namespace bench {
namespace {

/// One huge page, which is what a single touched byte can cost.
constexpr double allowance_mib = 2;

double resident_mib() {
  std::int64_t total_pages = 0;
  std::int64_t resident_pages = 0;
  std::ifstream statm("/proc/self/statm");
  if (!(statm >> total_pages >> resident_pages)) throw Unavailable("cannot read /proc/self/statm");
  return static_cast<double>(resident_pages * sysconf(_SC_PAGESIZE)) / (1 << 20);
}

/// Samples, since the kernel's own high-water mark would remember the benchmarks that ran before.
class PeakGrowth {
 public:
  PeakGrowth() {
#ifdef __GLIBC__
    malloc_trim(0);  // Growth could otherwise hide in resident memory that they freed.
#endif
    start_mib_ = resident_mib();
  }

  double sample_mib() { return peak_mib_ = std::max(peak_mib_, resident_mib() - start_mib_); }

 private:
  double start_mib_ = 0;
  double peak_mib_ = 0;
};

Outcome run_memory(const Options& options) {
  // Eight chains keep the run short, as a GPU gets through them several times as fast as through one.
  const Program program = chains(8, options);
  const int length = kernels_per_pass(options);
  const int early_passes = std::max(1, options.launches / 10 / length);
  const int passes = 10 * early_passes;
  const int passes_per_sample = std::max(1, 10'000 / length);
  const auto launches = [&](int count) { return std::int64_t{count} * length; };

  Row early;
  early.side = fmt::format("at {}", launches(early_passes));
  Row late = attempt("rill", options, [&](Row& row) {
    const auto side = make_rill_side(program, options.device, Timed::calls_only);
    side->prepare(0);
    const auto counts = side->op_counts();
    PeakGrowth growth;
    for (int pass = 1; pass <= passes; ++pass) {
      side->run();
      if (pass % passes_per_sample == 0) growth.sample_mib();
      if (pass == early_passes) early.steady = growth.sample_mib();
    }
    growth.sample_mib();
    side->settle();
    row.steady = growth.sample_mib();
    row.replayed = replayed_share(counts, side->op_counts());
    check_values(side->result(), expected_result(program, passes));
  });

  Outcome outcome{"MiB of peak resident growth", {{"launches", launches(passes)}, {"elements", program.elements}}, {}};
  if (late.status == Status::ok) {
    const double limit_mib = early.steady.value_or(0) + allowance_mib;
    late.side = fmt::format("at {}", launches(passes));
    late.target = fmt::format("<= {:.1f}", limit_mib);
    late.met = late.steady <= limit_mib;
    outcome.rows.push_back(early);
  }
  outcome.rows.push_back(late);
  return outcome;
}

/// Each is a read of an array that is held back, with a continuation.
Outcome run_pending(const Options& options) {
  const int most = options.kernels.value_or(100) * 1000;
  Outcome outcome{"bytes a pending future", {{"futures", most}}, {}};
  for (const int count : {most / 10, most}) {
    outcome.rows.push_back(attempt(fmt::format("at {}", count), options, [&](Row& row) {
      auto array = rill::zeros<int>({1}, rill::Device(options.device));
      const rill::Promise<> gate;
      rill::after(gate.future(), array);
      std::vector<rill::Future<int>> futures;
      PeakGrowth growth;
      while (std::ssize(futures) < count) futures.push_back(array.ready().then([] { return 1; }));
      row.steady = growth.sample_mib() * (1 << 20) / count;
      gate.set_value();
      if (rill::when_all(std::move(futures)).get() != std::vector<int>(count, 1)) throw std::runtime_error("mismatch");
    }));
  }
  return outcome;
}

const Registration pending("pending", "resident memory of ten and a hundred thousand pending futures", run_pending);
const Registration memory("launch-memory", "resident memory after one and after ten million launches with no wait",
                          run_memory);

}  // namespace
}  // namespace bench
