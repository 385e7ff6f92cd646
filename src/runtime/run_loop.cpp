#include <deque>
#include <mutex>
#include <rill/detail/scope.hpp>
#include <rill/task.hpp>

#include "runtime/activity.hpp"
#include "runtime/future_state.hpp"
#include "runtime/process.hpp"

namespace rill {

class detail::JobQueue {
 public:
  void push(std::function<void()> job) {
    {
      const std::lock_guard lock(mutex_);
      if (closed_) return;
      jobs_.push_back(std::move(job));
      size_ = jobs_.size();
    }
    wake_waiters();
  }

  /// Null if there is none.
  std::function<void()> pop() {
    const std::lock_guard lock(mutex_);
    if (jobs_.empty()) return nullptr;
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    size_ = jobs_.size();
    return job;
  }

  bool empty() const noexcept { return size_ == 0; }

  /// Returns the jobs that are left.
  std::deque<std::function<void()>> close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    return std::exchange(jobs_, {});
  }

 private:
  std::atomic<std::size_t> size_{0};
  std::mutex mutex_;  ///< Guards what follows.
  std::deque<std::function<void()>> jobs_;
  bool closed_ = false;
};

RunLoop::RunLoop() : jobs_(std::make_shared<detail::JobQueue>()) {}

RunLoop::~RunLoop() { jobs_->close(); }

Scheduler RunLoop::scheduler() const {
  return [jobs = jobs_](std::function<void()> job) { jobs->push(std::move(job)); };
}

void RunLoop::run_until(const std::shared_ptr<detail::FutureState>& state) {
  const detail::FutureState& future = detail::checked_future(state.get());
  const detail::ScopeGuard fresh({});
  while (!future.done()) {
    if (const auto job = jobs_->pop()) {
      job();
      continue;
    }
    detail::flush_all();
    detail::wait_until([&] { return future.done() || !jobs_->empty(); });
  }
}

}  // namespace rill
