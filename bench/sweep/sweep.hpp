// A sweep times many single operations, in bytes read plus bytes written a second, beside a plain copy.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/options.hpp"
#include "harness/row.hpp"
#include "sweep/baselines.hpp"

namespace bench::sweep {

/// Keeps an array of any element type alive.
struct Result {
  std::int64_t size = 0;
  double tolerance = 0;
  /// Reads the elements `first`, `first + step`, ... in row-major order.
  std::function<std::vector<Number>(std::int64_t first, std::int64_t step)> read;
};

struct Case {
  std::string name;
  std::int64_t traffic_bytes = 0;  ///< The least that a call must read and write.
  std::int64_t result_size = 0;
  std::function<Result()> call;
  std::function<Number(std::int64_t place)> expected;
  std::optional<Peer> peer;
  /// If there is one, it runs after the timing, and one more call gives the result to check.
  std::function<void()> restart;
};

/// The cases of one element type, which share their inputs.
struct Group {
  const Pattern& pattern;  ///< What the baselines read.
  std::function<void()> load_inputs;
  std::vector<Case> cases;
  const Operands* operands = nullptr;  ///< For the peers that are no reductions.
};

enum class Judged { no, yes };

class Sweep {
 public:
  Sweep(Options options, Judged judged);

  [[nodiscard]] int elements() const { return elements_; }

  /// Times and checks those cases that the options select. If there are none, the inputs are not loaded.
  void run(const Group& group);
  /// Throws Unavailable if no case was selected.
  [[nodiscard]] Outcome outcome() const;

 private:
  Options options_;
  Judged judged_;
  bool on_gpu_;
  int elements_;
  std::vector<Row> rows_;
};

}  // namespace bench::sweep
