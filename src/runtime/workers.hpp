#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace rill::detail {

/// Threads for jobs that may block. They start when needed and last until the process ends.
/// A job counts as Busy from when it is posted, and must not throw.
class Workers {
 public:
  /// One thread, for host functions that run in program order.
  static Workers& serial();
  /// For host functions marked concurrent.
  static Workers& concurrent();
  /// For movers, which the jobs of concurrent() may wait for.
  static Workers& movers();
  /// For library calls, which must not queue behind a host function.
  static Workers& libraries();
  /// For giving memory back to its owners, which must not queue behind a host function either.
  static Workers& owners();
  /// For copies in the host's memory, beside the thread that wants them.
  static Workers& copiers();
  static int most_copy_threads();
  /// For compiles and bakes.
  static Workers& builders();

  void post(std::function<void()> job);

 private:
  explicit Workers(unsigned most_threads, unsigned most_spinners = ~0U)
      : most_threads_(most_threads), most_spinners_(most_spinners) {}

  [[noreturn]] void serve();

  const unsigned most_threads_;
  const unsigned most_spinners_;
  std::atomic<std::size_t> queued_{0};
  std::mutex mutex_;  ///< Guards what follows.
  std::deque<std::function<void()>> jobs_;
  unsigned threads_ = 0;
  unsigned idle_ = 0;
  unsigned spinners_ = 0;  ///< Idle ones that will take a job without being woken.
  std::condition_variable posted_;
};

}  // namespace rill::detail
