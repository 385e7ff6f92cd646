#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

/// What the command line asks of every benchmark. A size left empty is the benchmark's own.
struct Options {
  std::string device;  ///< Where the Rill sides run, as rill::Device names it.
  std::optional<int> elements;
  std::optional<int> kernels;  ///< Per pass.
  int launches = 10'000'000;
  int warmup = 20;                       ///< The most passes just before the steady state.
  int repeats = 50;                      ///< The most passes in the steady state.
  int turns = 1;                         ///< So often each side warms up and has a steady state.
  std::optional<double> steady_seconds;  ///< Cuts a slow side's steady state short.
  double quiet_seconds = 0.6;            ///< Longer than a compile in the background takes.
  std::vector<std::string> cases;        ///< Parts of names; empty for all cases.
  std::vector<std::string> skipped_sides;

  [[nodiscard]] bool selects_case(std::string_view name) const {
    const auto in_name = [&](const std::string& part) { return name.find(part) != std::string_view::npos; };
    return cases.empty() || std::any_of(cases.begin(), cases.end(), in_name);
  }
  [[nodiscard]] bool skips(std::string_view side) const {
    return std::find(skipped_sides.begin(), skipped_sides.end(), side) != skipped_sides.end();
  }
};

}  // namespace bench
