#include "runtime/continuations.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "runtime/activity.hpp"
#include "runtime/failure.hpp"
#include "runtime/process.hpp"
#include "runtime/watch.hpp"

namespace rill::detail {
namespace {

thread_local bool in_continuation = false;

class Runners {
 public:
  static Runners& get() {
    static auto* const instance = new Runners;
    return *instance;
  }

  void post(std::function<void()> job) {
    {
      const std::lock_guard lock(mutex_);
      jobs_.push_back(std::move(job));
      queued_ = jobs_.size();
      ++unfinished_;
      if (awake_ == 0) add_runner();
    }
    start_background();
  }

  bool supervise() {
    constexpr int patience_ticks = 10;
    if (queued_ == 0) return false;
    const std::lock_guard lock(mutex_);
    if (!jobs_.empty() && ++ticks_unmoved_ > patience_ticks) add_runner();
    return true;
  }

  bool pending() const noexcept { return unfinished_ > (in_continuation ? 1U : 0U); }

 private:
  static constexpr unsigned most_threads = 256;

  void add_runner() {
    ticks_unmoved_ = 0;
    if (awake_ == most_threads) return;
    if (awake_++ == threads_) {
      std::thread([this] { serve(); }).detach();
      ++threads_;
    } else {
      ++wake_calls_;
      woken_.notify_one();
    }
  }

  [[noreturn]] void serve() {
    in_continuation = true;
    std::unique_lock lock(mutex_);
    for (;;) {
      while (!jobs_.empty()) run_next(lock);
      // One thread that polls is enough.
      const bool polls = !std::exchange(polling_, true);
      lock.unlock();
      const bool more = start_work_and_poll(polls);
      lock.lock();
      if (polls) polling_ = false;
      if (more || !jobs_.empty()) continue;
      --awake_;
      woken_.wait(lock, [this] { return wake_calls_ > 0; });
      --wake_calls_;
    }
  }

  /// Returns whether there are jobs again.
  bool start_work_and_poll(bool polls) {
    const Polling polling;
    spin_until([this] { return (poll_watches(), !delivering()) || queued_ > 0; });
    if (queued_ == 0) flush_all();
    return polls && poll_until([this] { return queued_ > 0; });
  }

  void run_next(std::unique_lock<std::mutex>& lock) {
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    queued_ = jobs_.size();
    ticks_unmoved_ = 0;
    lock.unlock();
    try {
      std::exchange(job, nullptr)();
    } catch (...) {
      // Another library's coroutine type may let an exception out of resume().
      report_failure(std::current_exception(), {"a coroutine", {}});
    }
    if (--unfinished_ <= 1) wake_waiters();
    lock.lock();
  }

  std::atomic<std::size_t> queued_{0};
  std::atomic<std::size_t> unfinished_{0};
  std::mutex mutex_;  ///< Guards what follows.
  std::deque<std::function<void()>> jobs_;
  std::condition_variable woken_;
  unsigned threads_ = 0;
  unsigned awake_ = 0;
  unsigned wake_calls_ = 0;
  int ticks_unmoved_ = 0;
  bool polling_ = false;
};

}  // namespace

void post_continuation(std::function<void()> job) { Runners::get().post(std::move(job)); }
bool supervise_continuations() { return Runners::get().supervise(); }
bool continuations_pending() noexcept { return Runners::get().pending(); }

}  // namespace rill::detail
