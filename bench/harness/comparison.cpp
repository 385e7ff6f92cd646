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
  struct Runner {
    const Entrant* entrant;
    Row row;
    std::unique_ptr<Side> side{};
    std::optional<Trial> trial{};
    double seconds = 0;
  };
  const auto take_turn = [&](Runner& runner, int turn) {
    if (turn == 1) {
      runner.side = runner.entrant->make();
      runner.trial.emplace(*runner.side, comparison.metric, runner.row).first_pass();
      run_until_quiet(*runner.side, options, [&] { runner.trial->untimed_pass(); });
    }
    runner.seconds = runner.trial->steady_state(options);
    if (turn == options.turns)
      check_values(runner.side->result(), comparison.expected(runner.trial->passes()), comparison.tolerance);
  };

  std::vector<Runner> runners;
  runners.reserve(comparison.entrants.size());
  for (const Entrant& entrant : comparison.entrants) runners.push_back({&entrant, {.side = entrant.name}});
  for (int turn = 1; turn <= options.turns; ++turn) {
    for (Runner& runner : runners) {
      if (runner.row.status == Status::ok) attempt(runner.row, options, [&] { take_turn(runner, turn); });
      if (turn == options.turns) runner.side.reset();
    }
  }

  Outcome outcome{comparison.metric.unit, comparison.sizes, {}};
  for (Runner& runner : runners) {
    const Runner& ours = runners.front();
    if (&runner != &ours && runner.row.status == Status::ok && ours.row.status == Status::ok)
      runner.row.speedup = runner.seconds / ours.seconds;
    judge(runner.entrant->target, runner.row);
    outcome.rows.push_back(runner.row);
  }
  return outcome;
}

}  // namespace bench
