#include <algorithm>
#include <functional>

#include "base/access_log.hpp"
#include "base/bytes.hpp"
#include "plan/plan.hpp"

namespace rill::detail {
namespace {

struct LaunchUse {
  const Region* where;
  std::uint32_t launch;

  const Region& region() const { return *where; }
};

/// For each launch, the set of those that it follows, directly or not.
class Ancestors {
 public:
  explicit Ancestors(std::size_t launches) : words_(divide_up(launches, 64)), bits_(launches * words_) {}

  bool has(std::size_t launch, std::size_t ancestor) const {
    return (bits_[launch * words_ + ancestor / 64] >> (ancestor % 64) & 1) != 0;
  }

  void add(std::size_t launch, std::size_t parent) {
    for (std::size_t word = 0; word <= parent / 64; ++word)
      bits_[launch * words_ + word] |= bits_[parent * words_ + word];
    bits_[launch * words_ + parent / 64] |= std::uint64_t{1} << (parent % 64);
  }

 private:
  std::size_t words_;
  std::vector<std::uint64_t> bits_;
};

}  // namespace

void link(Plan& plan, const Batch& batch) {
  std::vector<AccessLog<LaunchUse>> logs(batch.dead.size());
  Ancestors ancestors(plan.launches.size());
  std::vector<std::uint32_t> parents;
  for (std::uint32_t at = 0; at < plan.launches.size(); ++at) {
    Launch& launch = plan.launches[at];
    parents.clear();
    for (const Access& access : plan.accesses_of(launch)) {
      // If nothing was passed over, the edges order all uses of each buffer, and so hold for any regions.
      plan.assumes_geometry |= logs[access.slot].conflicts(
          batch.regions[access.region], access.writes(), [&](const LaunchUse& use) { parents.push_back(use.launch); });
    }
    for (const Access& access : plan.accesses_of(launch)) {
      logs[access.slot].add({&batch.regions[access.region], at}, access.writes());
    }

    std::ranges::sort(parents, std::greater());
    launch.first_edge = static_cast<std::uint32_t>(plan.edges.size());
    for (const std::uint32_t parent : parents) {
      if (ancestors.has(at, parent)) continue;
      ancestors.add(at, parent);
      plan.edges.push_back(parent);
      ++launch.edge_count;
    }
  }
}

}  // namespace rill::detail
