#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/options.hpp"
#include "harness/row.hpp"
#include "harness/side.hpp"
#include "harness/trial.hpp"

namespace bench {

/// What Rill aims for, as seen from one side's row.
struct Target {
  enum class Kind { none, faster, within, at_most };
  Kind kind = Kind::none;
  double value = 0;

  /// Rill is at least `factor` times as fast as this side.
  static Target faster(double factor) { return {Kind::faster, factor}; }
  /// Rill takes at most `factor` times this side's time.
  static Target within(double factor) { return {Kind::within, factor}; }
  /// This side's own steady figure is at most `figure`.
  static Target at_most(double figure) { return {Kind::at_most, figure}; }
};

/// Fills in the row's target and, if it has the figures, its verdict.
void judge(const Target& target, Row& row);

struct Entrant {
  std::string name;
  SideFactory make;
  Target target = {};
};

/// A benchmark whose sides do the same passes on the same data.
struct Comparison {
  Metric metric;
  Sizes sizes;
  std::function<Values(int passes)> expected;  ///< Sides differ in how many passes they make.
  double tolerance = 0;
  std::vector<Entrant> entrants;  ///< The first is the Rill side that ratios refer to.
};

/// Makes, times, checks and destroys one side after another; with several turns, all last until their last.
/// A side with a wrong result gets no ratio.
Outcome compare(const Comparison& comparison, const Options& options);

}  // namespace bench
