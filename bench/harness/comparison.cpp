#include "harness/comparison.hpp"

#include <fmt/core.h>

#include <optional>

namespace bench {

void judge(const Target& target, Row& row) {
  switch (target.kind) {
    case Target::Kind::none:
      break;
    case Target::Kind::faster:
      row.target = fmt::format(">= {}x", target.value);
      if (row.speedup) row.met = *row.speedup >= target.value;
      break;
    case Target::Kind::within:
      row.target = fmt::format(">= 1/{}x", target.value);
      if (row.speedup) row.met = *row.speedup * target.value >= 1;
      break;
    case Target::Kind::at_most:
      row.target = fmt::format("<= {}", target.value);
      if (row.status == Status::ok) row.met = row.steady <= target.value;
      break;
  }
}

Outcome compare(const Comparison& comparison, const Options& options) {
  Outcome outcome{comparison.metric.unit, comparison.sizes, {}};
  std::optional<double> rill_seconds;
  for (const Entrant& entrant : comparison.entrants) {
    outcome.rows.push_back(attempt(entrant.name, options, [&](Row& row) {
      const auto side = entrant.make();
      Trial trial(*side, comparison.metric, row);
      trial.first_pass();
      run_until_quiet(*side, options, [&] { trial.untimed_pass(); });
      const double seconds = trial.steady_state(options);
      check_values(side->result(), comparison.expected(trial.passes()), comparison.tolerance);
      if (outcome.rows.empty()) {
        rill_seconds = seconds;
      } else if (rill_seconds) {
        row.speedup = seconds / *rill_seconds;
      }
    }));
    judge(entrant.target, outcome.rows.back());
  }
  return outcome;
}

}  // namespace bench
