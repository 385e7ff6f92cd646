#pragma once

#include <list>
#include <unordered_map>
#include <vector>

#include "plan/plan.hpp"
#include "runtime/baked_graphs.hpp"
#include "runtime/kernel_table.hpp"

namespace rill::detail {

struct CachedPlan {
  Plan plan;
  Batch assumed;  ///< The structure and geometry that it was made for.
  bool fuses = false;
  std::uint64_t hash = 0;
  std::uint64_t number = 0;  ///< No other Plan of its device has it.

  std::vector<Kernel*> kernels;  ///< As the Plan's, once they have been requested.
  bool compiled = false;
  BakedGraphs graphs;

  // While its batches run Op by Op, for want of its fused kernels.
  std::uint64_t runs_unfused = 0;
  double wasted_seconds = 0;
};

/// The Plans of a device's recent batches. A hash only finds candidates; a comparison decides.
class PlanCache {
 public:
  /// A Plan that serves the batch. It stays valid until the next call.
  CachedPlan& plan_for(const Batch& batch, const PlanOptions& options);

  std::uint64_t plans_made() const noexcept { return plans_made_; }

 private:
  using Entry = std::list<CachedPlan>::iterator;

  CachedPlan& use(Entry entry);
  void evict_oldest();

  std::list<CachedPlan> plans_;  ///< Latest first.
  std::unordered_multimap<std::uint64_t, Entry> index_;
  std::size_t ops_ = 0;
  std::uint64_t plans_made_ = 0;
};

}  // namespace rill::detail
