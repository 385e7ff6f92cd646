#include "harness/registry.hpp"
#include "program/contest.hpp"

namespace bench {
namespace {

Outcome run_cpu_chain(const Options& options) {
  Options on_cpu = options;
  on_cpu.device = "cpu";
  return Contest(chains(1, on_cpu), on_cpu).rill().openmp(Target::faster(5)).run();
}

const Registration cpu_chain("cpu-chain", "chain on all cores of the CPU, whatever --device says", run_cpu_chain);

}  // namespace
}  // namespace bench
