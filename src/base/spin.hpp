#pragma once

// Waiting without sleeping, for what comes sooner than a thread would wake.

#include <chrono>
#include <mutex>
#include <thread>

namespace rill::detail {

/// As long as a sleep and a wake would take a few times over.
inline constexpr std::chrono::microseconds spin_time{200};

/// Tests `done` for as long as `most` says, which may change meanwhile. Returns its last answer.
template <class Done>
bool spin_until(Done done, const std::chrono::microseconds& most = spin_time) {
  if (done()) return true;
  const auto start = std::chrono::steady_clock::now();
  while (!done()) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > most) return false;
    if (waited > spin_time / 10) std::this_thread::yield();  // What it waits for may need this core.
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
  }
  return true;
}

/// A mutex on the way from one kernel to the next: the device would stand idle while the next holder woke.
class EagerMutex {
 public:
  void lock() {
    if (!spin_until([this] { return mutex_.try_lock(); })) mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

}  // namespace rill::detail
