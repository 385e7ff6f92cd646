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
  int warmup = 20;   ///< Passes between the first one and the steady state.
  int repeats = 50;  ///< Passes in the steady state.
  std::vector<std::string> skipped_sides;

  [[nodiscard]] int passes() const { return 1 + warmup + repeats; }
  [[nodiscard]] bool skips(std::string_view side) const {
    return std::find(skipped_sides.begin(), skipped_sides.end(), side) != skipped_sides.end();
  }
};

}  // namespace bench
