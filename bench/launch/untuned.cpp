// Loops of shapes that the other benchmarks do not have, through each interface, beside the device's plain baseline.

#include "harness/registry.hpp"
#include "program/contest.hpp"

namespace bench {
namespace {

struct Loop {
  const char* name;
  int kernels;
  unsigned arrays;
  int elements;
  unsigned threads = 1;
  bool is_one_array = false;
  bool ends_in_a_read = false;
};

Program program_of(const Loop& loop) {
  const Words random = random_words(loop.kernels, 7);
  Calls calls;
  for (int k = 0; k < loop.kernels; ++k) {
    const unsigned out = random[k] % loop.arrays;
    calls.push_back({.count = loop.elements, .out = out, .scalar = random[k], .lane = out % loop.threads});
  }
  return {.arrays = loop.arrays,
          .elements = loop.elements,
          .lanes = loop.threads,
          .threads = loop.threads,
          .is_one_array = loop.is_one_array,
          .ends_in_a_read = loop.ends_in_a_read,
          .calls = [calls](int) { return calls; }};
}

Outcome run_untuned(Options options) {
  if (!options.steady_seconds) options.steady_seconds = 0.2;
  options.quiet_seconds = std::min(options.quiet_seconds, 0.25);
  Outcome all{"us/kernel", {}, {}};
  for (Loop loop : {Loop{"short", 3, 2, 37},
                    {"item", 3, 1, 37, 1, false, true},
                    {"long", 5000, 7, 37},
                    {"longer", 50'000, 7, 37},
                    {"arrays", 5000, 301, 37},
                    {"more-arrays", 5000, 3001, 37},
                    {"slices", 5000, 301, 37, 1, true},
                    {"more-slices", 5000, 3001, 37, 1, true},
                    {"threads", 5000, 16, 37, 4},
                    {"medium", 100, 3, 100'003},
                    {"large", 20, 3, 10'000'019}}) {
    if (!options.selects_case(loop.name)) continue;
    loop.kernels = std::min(loop.kernels, options.kernels.value_or(loop.kernels));
    loop.elements = std::min(loop.elements, options.elements.value_or(loop.elements));
    Contest contest(program_of(loop), options);
    contest.rill().rill_okl().rill_occa().rill_native();
    options.device.starts_with("cuda")     ? contest.stream()
    : options.device.starts_with("opencl") ? contest.opencl()
                                           : contest.openmp();
    all.add(loop.name, contest.run());
  }
  return all;
}

const Registration untuned("untuned", "loops of many shapes, through each interface",
                           [](const Options& options) { return run_untuned(options); });

}  // namespace
}  // namespace bench
