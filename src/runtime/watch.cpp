#include "runtime/watch.hpp"

#include <map>
#include <vector>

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
std::atomic<bool> in_delivery{false};
std::atomic<int> pollers{0};
std::atomic<bool> polled{false};
std::atomic<bool (*)()> other_poll{nullptr};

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
    auto& queue = watches().queues[source];
    queue.emplace_hint(queue.end(), order, Watch{std::move(passed), std::move(then)});
    ++watch_count;
  }
  wake_background();
}

void watch(Lanes& lanes, Point point, std::function<void()> reached) {
  // As one word, so that the function needs no allocation.
  const auto passed = [&lanes, word = point.count * max_lanes + point.lane] {
    return lanes.reached(Point{static_cast<int>(word % max_lanes), word / max_lanes});
  };
  watch({&lanes, point.lane}, point.count, passed, std::move(reached));
}

Polling::Polling() noexcept { ++pollers; }
Polling::~Polling() { --pollers; }
bool Polling::any() noexcept { return pollers > 0; }

bool poll_watches_if_neglected() {
  // A fiber or a continuation may run for long between two polls of its thread.
  constexpr int patience_ticks = 10;
  static int ticks_neglected = 0;
  if (polled.exchange(false) || watch_count == 0) ticks_neglected = 0;
  if (pollers > 0 && ++ticks_neglected <= patience_ticks) return watch_count > 0;
  const bool any_left = poll_watches();
  polled = false;
  return any_left;
}

bool poll_watches() {
  if (watch_count == 0) return false;
  boost::container::small_vector<Watch, 1> passed;
  if (const std::unique_lock lock(watches().mutex, std::try_to_lock); lock && !in_delivery) {
    polled.store(true, std::memory_order_relaxed);
    for (auto at = watches().queues.begin(); at != watches().queues.end();) {
      auto& queue = at->second;
      for (; !queue.empty() && queue.begin()->second.passed(); --watch_count) {
        passed.push_back(std::move(queue.extract(queue.begin()).mapped()));
      }
      at = queue.empty() ? watches().queues.erase(at) : std::next(at);
    }
    in_delivery = !passed.empty();
  }
  if (passed.empty()) return true;
  for (const Watch& next : passed) next.then();
  in_delivery = false;
  start_ready_tasks();
  return watch_count > 0;
}

void poll_with_waiters(bool (*poll)()) { other_poll = poll; }

bool poll_as_a_waiter() {
  const bool watching = poll_watches();
  const auto poll = other_poll.load();
  return (poll != nullptr && poll()) || watching;
}

bool delivering() noexcept { return in_delivery; }

void wait_for_points(Lanes& lanes, const Points& points) {
  if (fiber_hooks() == nullptr) return lanes.synchronize(points);
  for (const Point point : points) {
    if (lanes.reached(point)) continue;
    const auto reached = std::make_shared<FutureState>();
    watch(lanes, point, [reached] { reached->complete(nullptr, nullptr); });
    wait_as_fiber([&] { return reached->done(); }, Deadline::max(), reached.get());
  }
}

}  // namespace rill::detail
