#pragma once

// Waiting for devices with no thread: waiters and the background thread poll.

#include <functional>

#include "runtime/lanes.hpp"

namespace rill::detail {

/// Something that is polled. Its watches pass in their order, so a poll asks only about the first.
struct WatchSource {
  const void* owner;
  std::intptr_t number;
  friend auto operator<=>(const WatchSource&, const WatchSource&) = default;
};

/// Calls `then`, with no lock held, after `passed` has said yes. Watches of equal order keep that of their calls.
void watch(WatchSource source, std::uint64_t order, std::function<bool()> passed, std::function<void()> then);

void watch(Lanes& lanes, Point point, std::function<void()> reached);

/// Returns whether any watch is left.
bool poll_watches();
/// For the background thread. It leaves the watches to a thread that is polling, which then tells its own waiters, in
/// their order.
bool poll_watches_if_neglected();

/// Has waiters call this too, between their polls. It returns whether it is worth calling again.
void poll_with_waiters(bool (*poll)());
/// poll_watches(), and that.
bool poll_as_a_waiter();

/// Exists while its thread polls again and again.
class Polling {
 public:
  Polling() noexcept;
  Polling(const Polling&) = delete;
  Polling& operator=(const Polling&) = delete;
  ~Polling();

  static bool any() noexcept;
};

/// Whether some thread is in the middle of telling waiters. One that was told should wait for the rest before it starts
/// its next work, or their batch would come apart differently in each round.
bool delivering() noexcept;

/// Waits for points that are marked. On a thread with fibers, only the fiber does.
void wait_for_points(Lanes& lanes, const Points& points);

}  // namespace rill::detail
