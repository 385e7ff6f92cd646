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
  Executor(Backend& backend, Lanes& lanes, Pool& pool);

  /// Empties `work`, or leaves in it what must wait for the tasks that it returns: compiles, movers, or holders of
  /// memory. Movers are for Ops that have their claims.
  std::vector<Task*> run(Work& work, bool may_move);

  Statistics statistics() const;
  Timeline* timeline() const noexcept { return launcher_.timeline(); }

 private:
  std::vector<Task*> run_unmarked(Work& work, bool may_move);
  std::vector<Task*> run_with_movers(Work& work, CachedPlan& cached);
  std::vector<Task*> end_launching(Work& work, const CachedPlan& cached, const std::optional<Launcher::Stop>& stop);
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
