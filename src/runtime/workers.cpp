#include "runtime/workers.hpp"

#include <algorithm>
#include <thread>

#include "base/host.hpp"
#include "runtime/activity.hpp"
#include "runtime/task.hpp"

namespace rill::detail {

Workers& Workers::serial() {
  static auto* const workers = new Workers(1);
  return *workers;
}

Workers& Workers::concurrent() {
  static auto* const workers = new Workers(64, 2);
  return *workers;
}

Workers& Workers::movers() {
  static auto* const workers = new Workers(16);
  return *workers;
}

Workers& Workers::libraries() {
  static auto* const workers = new Workers(1);
  return *workers;
}

Workers& Workers::owners() {
  static auto* const workers = new Workers(1);
  return *workers;
}

int Workers::most_copy_threads() { return std::min(usable_cpus(), 14); }

Workers& Workers::copiers() {
  static auto* const workers = new Workers(std::max(most_copy_threads() - 1, 1));
  return *workers;
}

Workers& Workers::builders() {
  static auto* const workers = new Workers(std::clamp(usable_cpus(), 2, 16));
  return *workers;
}

void Workers::post(std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  jobs_.emplace_back([job = std::move(job), busy = Busy()] {
    job();
    start_ready_tasks();
  });
  queued_ = jobs_.size();
  if (jobs_.size() > idle_ && threads_ < most_threads_) {
    std::thread([this] { serve(); }).detach();
    ++threads_;
    ++idle_;
  }
  if (jobs_.size() > spinners_) posted_.notify_one();
}

void Workers::serve() {
  for (std::unique_lock lock(mutex_);;) {
    // In a loop with a host function in it, the next job comes sooner than a sleeping thread would wake.
    if (jobs_.empty() && spinners_ < most_spinners_) {
      ++spinners_;
      lock.unlock();
      spin_until([&] { return queued_ > 0 && lock.try_lock(); });
      if (!lock) lock.lock();
      --spinners_;
    }
    posted_.wait(lock, [this] { return !jobs_.empty(); });
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    queued_ = jobs_.size();
    --idle_;
    lock.unlock();
    job();
    job = nullptr;
    lock.lock();
    ++idle_;
  }
}

}  // namespace rill::detail
