#pragma once

#include <cstdint>

#include "backend/cpu/host.hpp"

namespace rill::detail {

/// A kernel that learns what it costs, and uses more threads only when that pays. One thread runs it at a time.
class CpuKernel final : public Code {
 public:
  explicit CpuKernel(HostEntry entry) : entry_(std::move(entry)) {}

  /// On one thread. Until it has run, longer than any caller would wait.
  double expected_ns(std::int64_t work) const { return static_cast<double>(work) * item_ns_; }
  /// Whether it is known to end sooner than other threads could join in.
  bool is_tiny(std::int64_t work) const { return expected_ns(work) < (wary_runs_ > 0 ? tiny_ns / 2 : tiny_ns); }

  void run(const std::byte* arguments, std::int64_t work) const;
  /// On this thread, which any may do at any time.
  void run_part(const std::byte* arguments, std::int64_t begin, std::int64_t end) const {
    entry_(arguments, begin, end);
  }

 private:
  static constexpr double tiny_ns = 6'000;

  void run_timed(const std::byte* arguments, std::int64_t begin, std::int64_t end) const;
  void run_parallel(const std::byte* arguments, std::int64_t work) const;

  HostEntry entry_;
  mutable double item_ns_ = 1e6;
  mutable std::uint32_t runs_ = 0;
  /// Counts down after it has proved too long for one thread. A share of it may look quicker than the whole, and each
  /// change of way moves its elements between the threads' caches.
  mutable int wary_runs_ = 0;
};

}  // namespace rill::detail
