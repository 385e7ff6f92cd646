#pragma once

// What the process has in hand outside its devices' lanes, and how a thread waits for that to change.

#include <algorithm>
#include <boost/intrusive/list_hook.hpp>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <rill/detail/fiber_hooks.hpp>
#include <utility>

#include "base/spin.hpp"

namespace rill::detail {

/// Held by whatever will go on by itself: a compile, a host function that can run, a task that is about to start.
/// Each takes its successor's before it drops its own. So when none is held, all that is left waits for an outside
/// event.
class Busy {
 public:
  Busy() noexcept;
  Busy(const Busy& /*other*/) noexcept : Busy() {}
  Busy& operator=(const Busy&) = delete;
  ~Busy();

  static bool any() noexcept;
};

/// Counts up with each ticket, so it orders tickets and other events.
std::uint64_t ticket_clock() noexcept;

/// Held by work that sync() waits for and that is not on a lane yet. Its weight counts toward the bound on such work.
class Ticket : public boost::intrusive::list_base_hook<> {
 public:
  /// The weight at which callers are held back. An Op weighs 1.
  static constexpr std::int64_t backlog_limit = 1 << 14;

  explicit Ticket(std::int64_t weight);
  Ticket(const Ticket&) = delete;
  Ticket& operator=(const Ticket&) = delete;
  ~Ticket();

  std::uint64_t number() const noexcept { return number_; }

  static bool any_before(std::uint64_t clock);
  /// Whether the backlog is over its bound, not counting what is known to wait for outside events.
  static bool too_many() noexcept;
  /// Waits until it is not.
  static void throttle();

 private:
  std::uint64_t number_;
  std::int64_t weight_;
};

/// Spins briefly, polling the devices, and then sleeps; on a thread with fibers, only the fiber does. Whatever makes
/// `done` true calls wake_waiters() afterwards. Returns its last answer.
bool wait_until(const std::function<bool()>& done, Deadline deadline = Deadline::max());
void wake_waiters();

inline bool is_past(Deadline deadline) { return deadline != Deadline::max() && Deadline::clock::now() >= deadline; }

/// A condition variable's wait_until(), for any deadline. Some builds of libstdc++ add the time that is left to the
/// system's clock, and then never sleep if the sum overflows.
template <class Done>
bool sleep_on(std::condition_variable& condition, std::unique_lock<std::mutex>& lock, Deadline deadline, Done done) {
  while (!condition.wait_until(lock, std::min(deadline, Deadline::clock::now() + std::chrono::hours(24)), done)) {
    if (is_past(deadline)) return false;
  }
  return true;
}

/// For so long a waiter polls a device that is working. After that the background thread's delay does not matter.
inline constexpr std::chrono::microseconds poll_time{10'000};
/// Polls the devices and tests `done`: for `spin_time`, and for up to `poll_time` while any is watched.
bool poll_until(const std::function<bool()>& done);

}  // namespace rill::detail
