#include "runtime/activity.hpp"

#include <atomic>
#include <boost/intrusive/list.hpp>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "runtime/fibers.hpp"
#include "runtime/watch.hpp"

namespace rill::detail {
namespace {

std::atomic<int> busy_count{0};
std::atomic<int> sleepers{0};
std::atomic<std::uint64_t> tickets_given{0};
std::atomic<std::int64_t> backlog{0};
std::atomic<std::int64_t> stalled{0};  ///< The part of the backlog that was seen to wait for outside events.

struct Shared {
  std::mutex ticket_mutex;                 ///< Guards `tickets`, and changes of `backlog` and `stalled`.
  boost::intrusive::list<Ticket> tickets;  ///< Oldest first.
  std::mutex sleep_mutex;
  std::condition_variable changed;
};

Shared& shared() {
  static auto* const instance = new Shared;
  return *instance;
}

}  // namespace

Busy::Busy() noexcept { ++busy_count; }

Busy::~Busy() {
  if (--busy_count == 0) wake_waiters();
}

bool Busy::any() noexcept { return busy_count > 0; }

std::uint64_t ticket_clock() noexcept { return tickets_given; }

Ticket::Ticket(std::int64_t weight) : weight_(weight) {
  const std::lock_guard lock(shared().ticket_mutex);
  number_ = ++tickets_given;
  shared().tickets.push_back(*this);
  backlog += weight_;
}

Ticket::~Ticket() {
  {
    const std::lock_guard lock(shared().ticket_mutex);
    shared().tickets.erase(shared().tickets.iterator_to(*this));
    backlog -= weight_;
    stalled = std::min<std::int64_t>(stalled, backlog);
  }
  wake_waiters();
}

bool Ticket::any_before(std::uint64_t clock) {
  const std::lock_guard lock(shared().ticket_mutex);
  return !shared().tickets.empty() && shared().tickets.front().number() <= clock;
}

bool Ticket::too_many() noexcept { return backlog - stalled > backlog_limit; }

void Ticket::throttle() {
  if (!too_many()) return;
  wait_until([] { return !too_many() || !Busy::any(); });
  const std::lock_guard lock(shared().ticket_mutex);
  if (!Busy::any()) stalled = backlog.load();
}

bool poll_until(const std::function<bool()>& done) {
  const Polling polls;
  std::chrono::microseconds most = spin_time;
  return spin_until([&] { return done() || (most = poll_as_a_waiter() ? poll_time : spin_time, done()); }, most);
}

bool wait_until(const std::function<bool()>& done, Deadline deadline) {
  if (fiber_hooks() != nullptr) return done() || wait_as_fiber(done, deadline, nullptr);
  if (poll_until([&] { return done() || is_past(deadline); })) return done();
  std::unique_lock lock(shared().sleep_mutex);
  ++sleepers;
  const bool ended = sleep_on(shared().changed, lock, deadline, done);
  --sleepers;
  return ended;
}

void wake_waiters() {
  wake_fibers();
  if (sleepers == 0) return;
  const std::lock_guard lock(shared().sleep_mutex);
  shared().changed.notify_all();
}

}  // namespace rill::detail
