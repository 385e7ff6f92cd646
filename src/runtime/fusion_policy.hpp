#pragma once

#include <cstdint>
#include <vector>

#include "runtime/kernel_table.hpp"
#include "runtime/plan_cache.hpp"
#include "runtime/work.hpp"

namespace rill::detail {

/// Decides whether a batch waits for its fused kernels to compile, or runs Op by Op meanwhile. The bits are the same.
/// A program that never repeats must not spend its life compiling, so fused kernels are rationed.
class FusionPolicy {
 public:
  FusionPolicy(KernelTable& kernels, double bytes_per_second, const Pool& pool)
      : kernels_(kernels), bytes_per_second_(bytes_per_second), pool_(pool) {}

  /// Whether to use the Plan for this run. If not, it may start the compiles in the background.
  bool accepts(const Work& work, CachedPlan& fused);

 private:
  bool has_unfused_kernels(const Plan& fused) const;

  KernelTable& kernels_;
  const double bytes_per_second_;
  const Pool& pool_;
  std::size_t requested_ = 0;
  std::vector<const Kernel*> in_background_;
};

}  // namespace rill::detail
