#include "runtime/plan_cache.hpp"

#include "base/bytes.hpp"

namespace rill::detail {
namespace {

constexpr std::size_t most_plans = 1024;
constexpr std::size_t most_ops = 1 << 16;

bool same_structure(const Batch& a, const Batch& b) {
  return same_bytes(a.ops, b.ops) && same_bytes(a.accesses, b.accesses) && same_bytes(a.dead, b.dead);
}

bool same_geometry(const Batch& a, const Batch& b) {
  return same_bytes(a.domains, b.domains) && same_bytes(a.regions, b.regions);
}

void adopt(CachedPlan& cached, Plan plan, const Batch& batch) {
  cached.plan = std::move(plan);
  if (!cached.plan.assumes_geometry) return;
  cached.assumed.regions = batch.regions;
  cached.assumed.domains = batch.domains;
}

}  // namespace

CachedPlan& PlanCache::use(Entry entry) {
  plans_.splice(plans_.begin(), plans_, entry);
  return *entry;
}

CachedPlan& PlanCache::plan_for(const Batch& batch, const PlanOptions& options) {
  const std::uint64_t hash =
      hash_bytes(bytes_of(batch.ops), hash_bytes(bytes_of(batch.accesses), hash_bytes(bytes_of(batch.dead))));
  boost::container::small_vector<Entry, 4> candidates;
  for (auto [at, end] = index_.equal_range(hash); at != end; ++at) {
    const Entry entry = at->second;
    if (entry->fuses != options.fuse || !same_structure(entry->assumed, batch)) continue;
    if (!entry->plan.assumes_geometry || same_geometry(entry->assumed, batch)) return use(entry);
    candidates.push_back(entry);
  }

  // Slices that move and counts that drift mostly lead to the same graph again.
  Plan plan = make_plan(batch, options);
  for (const Entry entry : candidates) {
    if (!same_graph(entry->plan, plan)) continue;
    adopt(*entry, std::move(plan), batch);
    return use(entry);
  }

  while (plans_.size() >= most_plans || ops_ > most_ops) evict_oldest();
  CachedPlan& cached = plans_.emplace_front();
  cached.assumed.ops = batch.ops;
  cached.assumed.accesses = batch.accesses;
  cached.assumed.dead = batch.dead;
  cached.fuses = options.fuse;
  cached.hash = hash;
  adopt(cached, std::move(plan), batch);
  index_.emplace(hash, plans_.begin());
  ops_ += batch.ops.size();
  cached.number = ++plans_made_;
  return cached;
}

void PlanCache::evict_oldest() {
  const Entry oldest = std::prev(plans_.end());
  auto at = index_.equal_range(oldest->hash).first;
  while (at->second != oldest) ++at;
  index_.erase(at);
  ops_ -= oldest->assumed.ops.size();
  plans_.pop_back();
}

}  // namespace rill::detail
