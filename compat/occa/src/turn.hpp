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
      std::thread::id found = holder;
      is_mine_ = found == std::thread::id() && holder.compare_exchange_strong(found, std::this_thread::get_id());
      if (is_mine_ || found == std::this_thread::get_id()) return;
      tries < yields ? std::this_thread::yield() : std::this_thread::sleep_for(std::chrono::microseconds(1));
    }
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    if (is_mine_) holder = std::thread::id();
  }

 private:
  static inline std::atomic<std::thread::id> holder{};
  bool is_mine_ = false;
};

}  // namespace occa::detail
