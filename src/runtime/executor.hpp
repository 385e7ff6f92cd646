#pragma once

#include <vector>

#include "runtime/fusion_policy.hpp"
#include "runtime/kernel_table.hpp"
#include "runtime/launcher.hpp"
#include "runtime/plan_cache.hpp"

namespace rill::detail {

/// Takes Work that no task stands in the way of: plans it, gets its kernels, launches it, and turns what goes wrong
/// into marks. Guarded by the issue mutex.
class Executor {
 public:
  Executor(Backend& backend, Lanes& lanes, std::uint64_t limit_bytes);

  /// Empties `work`, or leaves in it what must wait for the compiles that it returns.
  std::vector<Task*> run(Work& work);

  Statistics statistics() const;

 private:
  std::vector<Task*> run_unmarked(Work& work);
  CachedPlan& choose_plan(const Work& work);
  std::vector<Task*> missing_kernels(CachedPlan& cached);
  Work recover(const Work& work, const CachedPlan& cached, const Launcher::Stop& stop);

  Lanes& lanes_;
  PlanOptions options_;
  Statistics statistics_;
  KernelTable kernels_;
  FusionPolicy fusion_;
  PlanCache plans_;
  Launcher launcher_;
};

}  // namespace rill::detail
