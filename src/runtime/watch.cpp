#include "runtime/watch.hpp"

#include <map>
#include <vector>

#include "runtime/activity.hpp"
#include "runtime/fibers.hpp"
#include "runtime/future_state.hpp"
#include "runtime/process.hpp"
#include "runtime/task.hpp"

namespace rill::detail {
namespace {

struct Watch {
  std::function<bool()> passed;
  std::function<void()> then;
};

std::atomic<std::size_t> watch_count{0};
std::atomic<int> deliveries{0};

struct Watches {
  std::mutex mutex;  ///< Guards the queues, none of which is empty.
  std::map<WatchSource, std::multimap<std::uint64_t, Watch>> queues;
};

Watches& watches() {
  static auto* const instance = new Watches;
  return *instance;
}

}  // namespace

void watch(WatchSource source, std::uint64_t order, std::function<bool()> passed, std::function<void()> then) {
  {
    const std::lock_guard lock(watches().mutex);
    watches().queues[source].emplace(order, Watch{std::move(passed), std::move(then)});
    ++watch_count;
  }
  wake_background();
}

void watch(Lanes& lanes, const Points& points, std::function<void()> reached) {
  const auto* next = std::ranges::find_if(points, [&](Point point) { return !lanes.known(point); });
  if (next == points.end()) return reached();
  watch(
      {&lanes, next->lane}, next->count, [&lanes, point = *next] { return lanes.reached(point); },
      [&lanes, points, reached = std::move(reached), busy = Busy()]() mutable {
        watch(lanes, points, std::move(reached));
      });
}

bool poll_watches() {
  if (watch_count == 0) return false;
  boost::container::small_vector<Watch, 1> passed;
  if (const std::unique_lock lock(watches().mutex, std::try_to_lock); lock) {
    for (auto at = watches().queues.begin(); at != watches().queues.end();) {
      auto& queue = at->second;
      for (; !queue.empty() && queue.begin()->second.passed(); --watch_count) {
        passed.push_back(std::move(queue.extract(queue.begin()).mapped()));
      }
      at = queue.empty() ? watches().queues.erase(at) : std::next(at);
    }
  }
  if (passed.empty()) return true;
  ++deliveries;
  for (const Watch& next : passed) next.then();
  --deliveries;
  start_ready_tasks();
  return watch_count > 0;
}

bool delivering() noexcept { return deliveries > 0; }

void wait_for_points(Lanes& lanes, const Points& points) {
  if (fiber_hooks() == nullptr) return lanes.synchronize(points);
  if (lanes.reached(points)) return;
  const auto reached = std::make_shared<FutureState>();
  watch(lanes, points, [reached] { reached->complete(nullptr, nullptr); });
  wait_as_fiber([&] { return reached->done(); }, Deadline::max(), reached.get());
}

}  // namespace rill::detail
