#pragma once

#include <functional>
#include <future>
#include <latch>
#include <vector>

namespace rill::test {

/// Runs `work(0)` to `work(count - 1)` on threads that start together, waits for them, and passes an exception on.
inline void on_threads(int count, const std::function<void(int)>& work) {
  std::latch start(count);
  std::vector<std::future<void>> threads;
  threads.reserve(count);
  for (int number = 0; number < count; ++number) {
    threads.push_back(std::async(std::launch::async, [&, number] {
      start.arrive_and_wait();
      work(number);
    }));
  }
  for (auto& thread : threads) thread.get();
}

}  // namespace rill::test
