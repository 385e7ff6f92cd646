#include "runtime/watch.hpp"

#include <map>
#include <vector>

#include "runtime/activity.hpp"
#include "runtime/process.hpp"
#include "runtime/task.hpp"

namespace rill::detail {
namespace {

struct Watch {
  Points points;
  std::function<void()> reached;
  Busy busy;
};

std::atomic<std::size_t> watch_count{0};

/// Each watch stands in the queue of one lane that it waits for, so a poll asks once for each lane.
struct Watches {
  std::mutex mutex;
  std::map<std::pair<Lanes*, int>, std::multimap<std::uint64_t, Watch>> queues;
};

Watches& watches() {
  static auto* const instance = new Watches;
  return *instance;
}

}  // namespace

void watch(Lanes& lanes, const Points& points, std::function<void()> reached) {
  const auto* next = std::ranges::find_if(points, [&](Point point) { return !lanes.reached(point); });
  if (next == points.end()) return reached();
  {
    const std::lock_guard lock(watches().mutex);
    watches().queues[{&lanes, next->lane}].emplace(next->count, Watch{points, std::move(reached)});
    ++watch_count;
  }
  wake_background();
}

bool poll_watches() {
  if (watch_count == 0) return false;
  std::vector<std::pair<Lanes*, Watch>> moved;
  if (const std::unique_lock lock(watches().mutex, std::try_to_lock); lock) {
    for (auto& [where, queue] : watches().queues) {
      for (; !queue.empty() && where.first->reached(Point{where.second, queue.begin()->first}); --watch_count) {
        moved.emplace_back(where.first, std::move(queue.extract(queue.begin()).mapped()));
      }
    }
  }
  for (auto& [lanes, next] : moved) watch(*lanes, next.points, std::move(next.reached));
  start_ready_tasks();
  return watch_count > 0;
}

}  // namespace rill::detail
