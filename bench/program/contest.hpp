#pragma once

#include <string>
#include <vector>

#include "harness/comparison.hpp"
#include "program/sides.hpp"

namespace bench {

/// Gathers the sides that run one Program, and compares them per kernel. Add the Rill side first.
class Contest {
 public:
  Contest(Program program, Options options, Timed timed = Timed::to_completion);
  Contest(const Contest&) = delete;  // Its entrants point into it.
  Contest& operator=(const Contest&) = delete;

  Contest& rill(Target target = {});
  Contest& rill_slicing(Target target = {});
  Contest& rill_recorded();
  Contest& rill_native();
  Contest& rill_occa();
  Contest& rill_okl();
  Contest& openmp(Target target = {});
  Contest& opencl(Target target = {});
  Contest& stream(Target target = {});
  Contest& graph(Target target = {});
  Contest& dependent_graph(Target target = {});
  Contest& patched_graph(Target target = {});
  Contest& cudastf(Target target = {});

  [[nodiscard]] Outcome run() const;

 private:
  Contest& add(std::string name, SideFactory make, Target target);

  Program program_;
  Options options_;
  Timed timed_;
  std::vector<Entrant> entrants_;
};

/// The sizes that most launch benchmarks share, unless the options name others.
inline int tiny_elements(const Options& options) { return options.elements.value_or(100); }
inline int kernels_per_pass(const Options& options) { return options.kernels.value_or(1000); }

/// That many independent chains of one kernel, taking turns. All passes are the same.
Program chains(unsigned width, const Options& options);

}  // namespace bench
