#pragma once

#include <atomic>

#include "runtime/activity.hpp"
#include "runtime/host_task.hpp"

namespace rill::detail {

/// The calling thread's place among the Ops on some elements. The work that it stands for is that thread's own.
class LoanTask final : public HostTask {
 public:
  using HostTask::HostTask;

  /// Waits until the Ops that conflict have ended or are on their lanes, and acquires the buffers. `on_host` waits for
  /// those lanes too. Call with no lock held, once the task is posted.
  void wait_for_turn(bool on_host) {
    start_ready_tasks();
    wait_until([this] { return has_turn_.load(); });
    failure_ = on_host ? acquire_on_host() : acquire();
  }

  void wait_on_host() {
    if (!failure_) failure_ = wait_for_devices();
  }

  /// The caller is told of the fault, though earlier Ops may still run.
  void abandon(const FailurePtr& /*fault*/) override { give_turn(); }

  /// Later Ops follow this in place of the earlier ones, so it does not finish before those have.
  /// A failure marks what it was to write.
  void end(const FailurePtr& failure = nullptr) {
    let_go(failure);
    arrive();
    start_ready_tasks();
  }

  const FailurePtr& failure() const noexcept { return failure_; }

  /// Throws what stands in the way of using the elements.
  void check() const {
    if (failure_) failure_->raise();
    throw_orphaned_failure();
  }

 private:
  void start() override {
    arrive();
    give_turn();
  }

  void give_turn() {
    has_turn_ = true;
    wake_waiters();
  }

  void arrive() {
    if (one_has_arrived_.exchange(true)) finish(), wake_waiters();
  }

  std::atomic<bool> has_turn_{false};
  std::atomic<bool> one_has_arrived_{false};  ///< Of start() and end().
  FailurePtr failure_;
};

}  // namespace rill::detail
