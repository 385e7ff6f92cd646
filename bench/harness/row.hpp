#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/options.hpp"
#include "harness/side.hpp"

namespace bench {

enum class Status { ok, skipped, failed };

/// One side's figures: a line of the table, and an object of the JSON report.
struct Row {
  std::string side;
  Status status = Status::ok;
  std::string reason;  ///< Why it was skipped or failed.

  std::optional<double> steady;    ///< In the benchmark's unit, as are the next two.
  std::optional<double> first;     ///< The first pass, with all compiling, loading and capturing.
  std::vector<double> passes;      ///< Every pass in order, warm-up included.
  std::optional<double> spread;    ///< The steady state's interquartile range over its median.
  std::optional<double> replayed;  ///< The share of the steady state's Ops that Rill replayed.
  std::optional<double> launches;  ///< Rill's, per steady pass; in a sweep, per call.
  std::optional<double> first_seconds;
  bool unsettled = false;  ///< Rill compiled or baked during the steady state.

  std::optional<double> speedup;     ///< This side's steady time over Rill's. In a sweep, the peer's over this case's.
  std::optional<double> copy_share;  ///< In a sweep, this case's rate over the plain copy's.
  std::string target;
  std::optional<bool> met;
};

using Sizes = std::vector<std::pair<std::string, std::int64_t>>;

/// What one benchmark measured.
struct Outcome {
  std::string unit;
  Sizes sizes;
  std::vector<Row> rows;
  bool sweep = false;  ///< The rows are cases that Rill ran, each with its baselines folded in.

  /// Takes the rows of one of several cases.
  void add(const std::string& case_name, const Outcome& one) {
    for (const Row& row : one.rows) rows.emplace_back(row).side = case_name + "/" + row.side;
  }
};

/// Lets `measure` fill a row, unless the options skip that side. An exception ends up in the row's status and reason,
/// so that the other sides go on.
void attempt(Row& row, const Options& options, const std::function<void()>& measure);
Row attempt(const std::string& side, const Options& options, const std::function<void(Row&)>& measure);

/// The share of the Ops between two readings that were replayed. Empty for a baseline.
std::optional<double> replayed_share(const std::optional<OpCounts>& before, const std::optional<OpCounts>& after);

}  // namespace bench
