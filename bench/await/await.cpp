// How soon a waiter goes on after a tiny kernel, alone and among many.

#include "await/sides.hpp"
#include "harness/registry.hpp"
#include "program/contest.hpp"

namespace bench::await {
namespace {

Outcome run_waiters(unsigned count, double target, Options options) {
  const int rounds = std::max(1, kernels_per_pass(options) / (count == 1 ? 1 : 10));
  options.kernels = rounds * count;
  const Waiters waiters{chains(count, options), rounds};
  const auto rill = [&](Style style) { return [&, style] { return make_rill_side(waiters, options.device, style); }; };
  return compare(
      {.metric = microseconds_per("wait", *options.kernels),
       .sizes = {{"waiters", count}, {"rounds", rounds}, {"elements", waiters.program.elements}},
       .expected = [&](int passes) { return expected_result(waiters.program, passes); },
       .entrants = {{"rill-fiber", rill(Style::fiber)},
                    {"rill-coroutine", rill(Style::coroutine)},
                    {"rill-then", rill(Style::then)},
                    {"boost-fiber", on_gpu(options, [&](auto gpu) { return make_boost_side(gpu, waiters); }),
                     Target::faster(target)},
                    {"when-done", on_gpu(options, [&](auto gpu) { return make_when_done_side(gpu, waiters); })},
                    {"blocking", on_gpu(options, [&](auto gpu) { return make_blocking_side(gpu, waiters); })}}},
      options);
}

const Registration one("await", "launch one kernel, and resume what waits for it",
                       [](const Options& options) { return run_waiters(1, 3, options); });
const Registration many("await-many", "64 waiters doing that",
                        [](const Options& options) { return run_waiters(64, 4, options); });

}  // namespace
}  // namespace bench::await
