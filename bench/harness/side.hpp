#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>

#include "harness/values.hpp"

namespace bench {

/// Thrown where a side cannot run on this machine or in this build. The side is then skipped, which is no failure.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Running totals of a Rill device.
struct OpCounts {
  std::uint64_t issued = 0;
  std::uint64_t replayed = 0;
  std::uint64_t launches = 0;
  std::uint64_t builds = 0;  ///< Kernels compiled and graphs baked.
};

/// One way to do a benchmark's work. Its constructor leaves the data in place and the device idle.
/// A pass is prepare(), run() and settle(), of which only run() is timed. Any member may throw to fail the side.
class Side {
 public:
  Side() = default;
  Side(const Side&) = delete;
  Side& operator=(const Side&) = delete;
  Side(Side&&) = delete;
  Side& operator=(Side&&) = delete;
  virtual ~Side() = default;

  virtual void prepare(int /*pass*/) {}
  /// Does the work and, unless the benchmark is about host time alone, waits for it.
  virtual void run() = 0;
  virtual void settle() {}

  /// The data after the last pass.
  virtual Values result() = 0;
  /// Empty for a baseline.
  virtual std::optional<OpCounts> op_counts() { return std::nullopt; }
};

using SideFactory = std::function<std::unique_ptr<Side>()>;

}  // namespace bench
