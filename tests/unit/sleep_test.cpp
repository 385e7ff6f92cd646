#include <gtest/gtest.h>

#include <thread>

#include "runtime/activity.hpp"

namespace rill::detail {
namespace {

TEST(Sleeps, WithAFarDeadlineDoNotSpin) {
  for (const Deadline deadline : {Deadline::max(), Deadline::max() - std::chrono::seconds(1)}) {
    std::mutex mutex;
    std::condition_variable changed;
    bool done = false;
    int looks = 0;
    std::unique_lock lock(mutex);
    const std::jthread waker([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      const std::lock_guard own(mutex);
      done = true;
      changed.notify_one();
    });
    EXPECT_TRUE(sleep_on(changed, lock, deadline, [&] { return ++looks, done; }));
    lock.unlock();
    EXPECT_LT(looks, 10);
  }
}

}  // namespace
}  // namespace rill::detail
