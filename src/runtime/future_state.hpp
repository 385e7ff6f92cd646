#pragma once

#include <atomic>
#include <boost/container/small_vector.hpp>
#include <functional>
#include <memory>
#include <mutex>
#include <rill/detail/fiber_hooks.hpp>
#include <rill/future.hpp>
#include <span>
#include <vector>

#include "runtime/failure.hpp"

namespace rill::detail {

/// A wait inside the host function with this ticket.
struct HostWait {
  std::uint64_t ticket;
  std::atomic<bool> is_hopeless{false};
};

/// What the copies of a Future share with whoever completes it.
class FutureState {
 public:
  /// `ticket` is that of the latest Op that it is known to wait for, or 0.
  explicit FutureState(std::uint64_t ticket = 0) : ticket_(ticket) {}

  /// Runs the callbacks, so call it with no lock held. Returns false, and does nothing, the second time.
  bool complete(std::shared_ptr<void> value, FailurePtr failure);

  /// Calls `callback` once it is complete, which may be at once. The callback must not throw.
  /// It may be dropped unrun once `obsolete` says so.
  void on_complete(std::move_only_function<void()> callback, std::function<bool()> obsolete = nullptr);

  /// The pointer for the program's Future, once. It has a count of its own, which shows when all copies are dropped.
  static std::shared_ptr<FutureState> hand_out(std::shared_ptr<FutureState> state);
  /// Completes it with a failure, if any, that marks no array: once the copies are dropped, the next wait throws it.
  void complete_unmarked(std::shared_ptr<void> value, const FailurePtr& failure);
  const std::weak_ptr<FutureState>& copies() const noexcept { return copies_; }

  bool done() const noexcept { return done_; }
  std::uint64_t ticket() const noexcept { return ticket_; }
  /// These are what it waits for now. The caller keeps them until they have ended.
  void follow(std::span<const std::shared_ptr<FutureState>> others);
  /// Tells the wait if this comes to need, through those that it follows, an Op that the wait's own holds up.
  void warn(const std::shared_ptr<HostWait>& wait);

  /// Stands for the future of a call that was recorded into a graph. Each use throws.
  static std::shared_ptr<FutureState> refused(const Error& error);
  void check_usable() const;

  // Only once it is done.
  const std::shared_ptr<void>& value() const noexcept { return value_; }
  const FailurePtr& failure() const noexcept { return failure_; }

 private:
  struct Callback {
    std::move_only_function<void()> run;
    std::function<bool()> obsolete;
  };
  using Callbacks = boost::container::small_vector<Callback, 1>;

  std::weak_ptr<FutureState> copies_;
  const std::uint64_t ticket_;
  bool refuses_ = false;
  std::atomic<bool> done_{false};
  std::mutex mutex_;  ///< Guards what follows, until it is done.
  std::shared_ptr<void> value_;
  FailurePtr failure_;
  Callbacks callbacks_;
  boost::container::small_vector<std::weak_ptr<FutureState>, 1> followed_;
  std::vector<std::weak_ptr<HostWait>> waits_;
};

/// Throws Error if it is null or not usable, or in a forked child.
FutureState& checked_future(FutureState* state);

/// Polls nothing. Only this future wakes the thread, so that a long wait costs the work of others nothing.
bool sleep_until_done(FutureState& state, Deadline deadline);

/// A future that has ended already.
std::shared_ptr<FutureState> ended_future(FailurePtr failure = nullptr);

/// Runs `job` on a thread for compiles, after `earlier` if there is one. Its exception fails the future.
std::shared_ptr<FutureState> in_background(const Origin& origin, std::function<std::shared_ptr<void>()> job,
                                           std::shared_ptr<FutureState> earlier = nullptr);

/// Completes a future from outside Rill's tasks, and starts those that waited for it.
bool complete_from_outside(FutureState& future, std::shared_ptr<void> value, FailurePtr failure);

}  // namespace rill::detail
