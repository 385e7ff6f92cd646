#include "harness/trial.hpp"

#include <algorithm>
#include <chrono>
#include <vector>

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

}  // namespace

Metric microseconds_per(const std::string& item, std::size_t items_per_pass) {
  return {"us/" + item, [=](double seconds) { return seconds * 1e6 / static_cast<double>(items_per_pass); }};
}

double Trial::pass() {
  side_->prepare(passes_++);
  const auto start = Clock::now();
  side_->run();
  const double seconds = seconds_since(start);
  side_->settle();
  return seconds;
}

double Trial::recorded_pass() {
  const double seconds = pass();
  row_->passes.push_back(metric_.of_pass(seconds));
  return seconds;
}

void Trial::first_pass() {
  row_->first_seconds = recorded_pass();
  row_->first = row_->passes.back();
}

double Trial::steady_state(const Options& options) {
  constexpr int fewest_passes = 3;
  const double limit_seconds = options.steady_seconds.value_or(1);
  auto start = Clock::now();
  for (int k = 0; k < options.warmup && seconds_since(start) < limit_seconds / 2; ++k) recorded_pass();

  const auto before = side_->op_counts();
  const std::size_t earlier = steady_.size();
  start = Clock::now();
  for (int k = 0; k < options.repeats && (k < fewest_passes || seconds_since(start) < limit_seconds); ++k) {
    steady_.push_back(recorded_pass());
  }
  const auto after = side_->op_counts();

  std::ranges::sort(steady_);
  const double median = steady_[steady_.size() / 2];
  row_->steady = metric_.of_pass(median);
  row_->spread = (steady_[steady_.size() * 3 / 4] - steady_[steady_.size() / 4]) / median;
  row_->replayed = replayed_share(before, after);
  if (before && after) {
    row_->launches =
        static_cast<double>(after->launches - before->launches) / static_cast<double>(steady_.size() - earlier);
    row_->unsettled |= after->builds != before->builds;
  }
  return median;
}

void run_until_quiet(Side& side, const Options& options, const std::function<void()>& work) {
  auto counts = side.op_counts();
  if (!counts) return;
  const auto start = Clock::now();
  auto last_build = start;
  while (seconds_since(last_build) < options.quiet_seconds && seconds_since(start) < 10 * options.quiet_seconds) {
    work();
    const auto before = std::exchange(counts, side.op_counts());
    if (counts->builds != before->builds) last_build = Clock::now();
  }
}

}  // namespace bench
