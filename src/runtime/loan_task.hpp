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
    wait_until([this] { return started_.load(); });
    failure_ = acquire();
    if (on_host) wait_on_host();
  }

  void wait_on_host() {
    if (!failure_) failure_ = wait_for_devices();
  }

  void abandon(const FailurePtr& /*fault*/) override { start(); }

  const FailurePtr& failure() const noexcept { return failure_; }

  /// Throws what stands in the way of using the elements.
  void check() const {
    if (failure_) failure_->raise();
    throw_orphaned_failure();
  }

 private:
  void start() override {
    started_ = true;
    wake_waiters();
  }

  std::atomic<bool> started_{false};
  FailurePtr failure_;
};

}  // namespace rill::detail
