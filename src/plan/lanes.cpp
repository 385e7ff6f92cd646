// A wait between lanes costs about as much as a light kernel runs, so light launches that are related in any way
// share a lane. A heavy launch continues a parent's lane if it can, and forks otherwise. A named stream's
// launches have their lane already.

#include <boost/pending/disjoint_sets.hpp>

#include "plan/plan.hpp"

namespace rill::detail {

void assign_lanes(Plan& plan, int lanes) {
  if (lanes == 1) return;
  auto& launches = plan.launches;
  boost::disjoint_sets_with_storage<> related(launches.size());
  for (std::size_t at = 0; at < launches.size(); ++at) {
    for (const std::size_t parent : plan.edges_of(launches[at])) {
      if (!launches[at].heavy && !launches[parent].heavy) related.union_set(at, parent);
    }
  }

  constexpr int unassigned = -1;
  std::vector<int> lane_of_set(launches.size(), unassigned);
  std::vector<std::size_t> last_on_lane(lanes);
  int forks = 0;
  for (std::size_t at = 0; at < launches.size(); ++at) {
    Launch& launch = launches[at];
    int fixed = launch.lane > 0 ? launch.lane : unassigned;
    if (launch.heavy && is_transfer(launch.kind)) fixed = lanes + (launch.kind == OpKind::download ? 1 : 0);
    int& lane = fixed != unassigned ? fixed : lane_of_set[related.find_set(at)];
    for (const std::size_t parent : plan.edges_of(launch)) {
      const int theirs = launches[parent].lane;
      if (lane == unassigned && theirs < lanes && last_on_lane[theirs] == parent) lane = theirs;
    }
    if (lane == unassigned) lane = forks++ % lanes;
    launch.lane = static_cast<std::uint8_t>(lane);
    if (lane < lanes) last_on_lane[lane] = at;
    for (const std::size_t parent : plan.edges_of(launch)) launches[parent].signals |= launches[parent].lane != lane;
  }
}

}  // namespace rill::detail
