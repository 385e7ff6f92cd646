#include "harness/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <optional>

namespace bench {
namespace {

double time_pass(Side& side, int pass) {
  using Clock = std::chrono::steady_clock;
  side.prepare(pass);
  const auto start = Clock::now();
  side.run();
  const std::chrono::duration<double> elapsed = Clock::now() - start;
  side.settle();
  return elapsed.count();
}

/// Fills the row's figures, and returns the median time of a steady pass in seconds.
double time_side(Side& side, const Metric& metric, const Options& options, Row& row) {
  const int first_steady = 1 + options.warmup;
  std::vector<double> steady;
  std::optional<OpCounts> counts;
  for (int pass = 0; pass < options.passes(); ++pass) {
    if (pass == first_steady) counts = side.op_counts();
    const double seconds = time_pass(side, pass);
    row.passes.push_back(metric.of_pass(seconds));
    if (pass >= first_steady) steady.push_back(seconds);
  }
  std::sort(steady.begin(), steady.end());
  const double median = steady[steady.size() / 2];
  row.first = row.passes.front();
  row.steady = metric.of_pass(median);
  row.spread = (steady[steady.size() * 3 / 4] - steady[steady.size() / 4]) / median;
  row.replayed = replayed_share(counts, side.op_counts());
  return median;
}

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

}  // namespace

Metric microseconds_per(const std::string& item, std::size_t items_per_pass) {
  return {"us/" + item, [=](double seconds) { return seconds * 1e6 / static_cast<double>(items_per_pass); }};
}

Outcome compare(const Comparison& comparison, const Options& options) {
  Outcome outcome{comparison.metric.unit, comparison.sizes, {}};
  std::optional<double> rill_seconds;
  for (const Entrant& entrant : comparison.entrants) {
    outcome.rows.push_back(attempt(entrant.name, options, [&](Row& row) {
      const auto side = entrant.make();
      const double seconds = time_side(*side, comparison.metric, options, row);
      check_values(side->result(), comparison.expected, comparison.tolerance);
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
