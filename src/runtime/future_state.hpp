#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <rill/future.hpp>
#include <vector>

#include "runtime/failure.hpp"

namespace rill::detail {

/// What the copies of a Future share. Only they keep it alive, so a weak pointer tells whether all were dropped.
class FutureState {
 public:
  /// `ticket` is that of the Op that it stands for; 0 for a promise.
  explicit FutureState(std::uint64_t ticket = 0) : ticket_(ticket) {}

  /// Runs the callbacks, so call it with no lock held. Returns false, and does nothing, the second time.
  bool complete(std::shared_ptr<void> value, FailurePtr failure);

  /// Calls `callback` once it is complete, which may be at once. The callback must not throw.
  void on_complete(std::function<void()> callback);

  bool done() const noexcept { return done_; }
  std::uint64_t ticket() const noexcept { return ticket_; }

  // Only once it is done.
  const std::shared_ptr<void>& value() const noexcept { return value_; }
  const FailurePtr& failure() const noexcept { return failure_; }

 private:
  const std::uint64_t ticket_;
  std::atomic<bool> done_{false};
  std::mutex mutex_;  ///< Guards what follows, until it is done.
  std::shared_ptr<void> value_;
  FailurePtr failure_;
  std::vector<std::function<void()>> callbacks_;
};

}  // namespace rill::detail
