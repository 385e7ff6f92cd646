#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace occa::detail {

/// A thread's turn to queue a CPU kernel and wait for it. The CPU runs one kernel at a time anyway, and threads that
/// do this together spend most of their time on each other's locks. Nothing relies on it, so a thread soon goes on
/// without one: the holder may be a long kernel, or another fiber of this thread.
class Turn {
 public:
  Turn() {
    constexpr int yields = 4, sleeps = 8;
    for (int tries = 0; tries < yields + sleeps; ++tries) {
      is_mine_ = !is_taken && !is_taken.exchange(true);
      if (is_mine_) return;
      tries < yields ? std::this_thread::yield() : std::this_thread::sleep_for(std::chrono::microseconds(1));
    }
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    if (is_mine_) is_taken = false;
  }

 private:
  static inline std::atomic<bool> is_taken{false};
  bool is_mine_ = false;
};

}  // namespace occa::detail
