// Chains of tiny kernels, where a launch costs far more than its work.

#include "harness/registry.hpp"
#include "program/contest.hpp"

namespace bench {
namespace {

Outcome run_chain(const Options& options) {
  return Contest(chains(1, options), options)
      .rill()
      .stream(Target::faster(4))
      .graph(Target::faster(1))
      .dependent_graph()
      .opencl(Target::within(1.1))
      .cudastf()
      .run();
}

Outcome run_wide(const Options& options) {
  return Contest(chains(8, options), options).rill().stream(Target::faster(10)).graph().cudastf().run();
}

Outcome run_scalars(const Options& options) {
  Program program = chains(1, options);
  program.calls = [chain = program.calls(0)](int pass) {
    Calls calls = chain;
    const Words scalars = random_words(std::ssize(calls), static_cast<Word>(pass));
    for (std::size_t k = 0; k < calls.size(); ++k) calls[k].scalar = scalars[k];
    return calls;
  };
  return Contest(program, options).rill().stream(Target::faster(2)).patched_graph().run();
}

/// The time until the last call returns, with whatever Rill issues on the caller's thread meanwhile.
Outcome run_call(const Options& options) {
  Program program = chains(1, options);
  ++program.elements;  // So that the slice is a proper part of its array.
  return Contest(program, options, Timed::calls_only).rill(Target::at_most(0.2)).rill_slicing().stream().run();
}

Outcome run_native_chain(const Options& options) {
  return Contest(chains(1, options), options).rill_native().stream(Target::faster(3)).graph().run();
}

Outcome run_occa_chain(const Options& options) {
  return Contest(chains(1, options), options).rill_occa().stream(Target::faster(4)).graph().run();
}

Outcome run_recorded(const Options& options) {
  return Contest(chains(1, options), options).rill_recorded().graph(Target::faster(1)).dependent_graph().run();
}

const Registration chain("chain", "dependent kernels on one tiny array", run_chain);
const Registration wide("wide", "the same in 8 independent chains", run_wide);
const Registration scalars("scalars", "chain with a new scalar in every launch", run_scalars);
const Registration native_chain("native-chain", "chain with a kernel that nvcc built", run_native_chain);
const Registration occa_chain("occa-chain", "chain with an OKL kernel, through <occa.hpp>", run_occa_chain);
const Registration recorded("recorded", "chain as a rill::Graph, launched and waited for", run_recorded);
const Registration call("call", "host time of a warm call, with and without a slice made in it", run_call);

}  // namespace
}  // namespace bench
