#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "harness/options.hpp"
#include "harness/row.hpp"
#include "harness/side.hpp"

namespace bench {

/// How the time of a pass is shown: as a time per item, or as a rate such as GB/s. Ratios always compare times.
struct Metric {
  std::string unit;
  std::function<double(double seconds)> of_pass;
};

Metric microseconds_per(const std::string& item, std::size_t items_per_pass);

/// Numbers and times the passes of one side, and puts the figures in a row. Both must outlive it.
class Trial {
 public:
  Trial(Side& side, Metric metric, Row& row) : side_(&side), metric_(std::move(metric)), row_(&row) {}

  void first_pass();
  void untimed_pass() { pass(); }
  /// Warms up, and returns the median time of the steady passes so far, in seconds.
  double steady_state(const Options& options);

  [[nodiscard]] int passes() const { return passes_; }

 private:
  double pass();
  double recorded_pass();

  Side* side_;
  Metric metric_;
  Row* row_;
  int passes_ = 0;
  std::vector<double> steady_;
};

/// Repeats `work` until the side's device has compiled and baked nothing for Options::quiet_seconds, since slower
/// kernels stand in for those being compiled. Gives up after ten times as long. Does nothing for a baseline.
void run_until_quiet(Side& side, const Options& options, const std::function<void()>& work);

}  // namespace bench
