#include "runtime/baked_graphs.hpp"

#include <algorithm>

#include "runtime/workers.hpp"
#include "trace/trace.hpp"

namespace rill::detail {

BakedGraphs::Instance* BakedGraphs::choose(std::uint64_t key) {
  const bool recurs = std::ranges::contains(recent_keys_, key);
  recent_keys_[++runs_ % recent_keys_.size()] = key;

  Instance* own = nullptr;
  Instance* stalest = nullptr;
  for (const auto& instance : instances_) {
    if (instance->key == key) own = instance.get();
    if (instance->ready && (stalest == nullptr || instance->last_used < stalest->last_used)) stalest = instance.get();
  }
  const bool full = instances_.size() == most_instances;
  wanted_ = instances_.empty() ? runs_ >= 2 : own == nullptr && recurs && !full;
  if (own == nullptr && full && stalest != nullptr) stalest->key = key;

  Instance* chosen = own != nullptr && own->ready ? own : stalest;
  if (chosen != nullptr) chosen->last_used = runs_;
  return chosen;
}

void BakedGraphs::bake(Backend& backend, GraphSpec spec, std::uint64_t key, bool at_once) {
  instances_.push_back(std::make_shared<Instance>());
  instances_.back()->key = key;
  auto job = [&backend, spec = std::move(spec), instance = instances_.back()] {
    try {
      const TracedSpan span(Activity::compile, {"a graph", {}});
      instance->graph = backend.bake(spec);
      instance->ready = true;
    } catch (...) {
      return;  // Without a graph, the Plan is issued launch by launch.
    }
  };
  if (at_once) return job();
  Workers::builders().post(std::move(job));
}

}  // namespace rill::detail
