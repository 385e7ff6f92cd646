#include "backend/cpu/cpu_kernel.hpp"

#include <algorithm>
#include <chrono>

#include "backend/cpu/team.hpp"

namespace rill::detail {

void CpuKernel::run(const std::byte* arguments, std::int64_t work) const {
  constexpr int patience = 256;
  const bool is_alone = is_tiny(work);
  wary_runs_ = std::max(wary_runs_ - 1, 0);
  if (!is_alone) return run_parallel(arguments, work);
  // Reading the clock costs as much as the smallest kernels, so those are timed only now and then.
  if (++runs_ % 64 != 0 && is_tiny(8 * work)) return entry_(arguments, 0, work);
  run_timed(arguments, 0, work);
  if (expected_ns(work) >= tiny_ns) wary_runs_ = patience;
}

void CpuKernel::run_timed(const std::byte* arguments, std::int64_t begin, std::int64_t end) const {
  const auto start = std::chrono::steady_clock::now();
  entry_(arguments, begin, end);
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  item_ns_ = std::max(time.count(), 1.0) / static_cast<double>(end - begin);
}

void CpuKernel::run_parallel(const std::byte* arguments, std::int64_t work) const {
  run_on_team(work, static_cast<std::int64_t>(tiny_ns / item_ns_),
              [this, arguments](std::int64_t begin, std::int64_t end) {
                begin == 0 ? run_timed(arguments, 0, end) : entry_(arguments, begin, end);
              });
}

}  // namespace rill::detail
