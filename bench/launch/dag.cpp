#include <algorithm>

#include "harness/registry.hpp"
#include "program/contest.hpp"

namespace bench {
namespace {

constexpr unsigned width = 8;

/// The layers alternate between two sets of arrays. A pass has whole pairs of layers, so it ends where it began.
Program layers(const Options& options) {
  const int elements = tiny_elements(options);
  const unsigned pairs = std::max(1U, static_cast<unsigned>(kernels_per_pass(options)) / (2 * width));
  Calls calls;
  for (unsigned layer = 0; layer < 2 * pairs; ++layer) {
    const unsigned from = layer % 2 * width;
    const unsigned to = width - from;
    for (unsigned k = 0; k < width; ++k) {
      calls.push_back({.kernel = Kernel::combine,
                       .count = elements,
                       .out = to + k,
                       .in = {from + (k + width - 1) % width, from + k, from + (k + 1) % width}});
    }
  }
  return {.arrays = 2 * width, .elements = elements, .calls = [calls](int) { return calls; }};
}

// The stream side has one stream: launches bound it, so more streams would only add the cost of their events.
Outcome run_dag(const Options& options) {
  return Contest(layers(options), options).rill().stream().cudastf(Target::faster(8)).run();
}

const Registration dag("dag", "layers of 8 kernels, each reading 3 of the layer before", run_dag);

}  // namespace
}  // namespace bench
