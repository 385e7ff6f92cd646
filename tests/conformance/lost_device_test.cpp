// What waits, and what does not, once a device is lost. Each test has a process of its own.

#include <latch>
#include <rill/sim.hpp>
#include <thread>

#include "conformance/common.hpp"
#include "support/child.hpp"

namespace rill::test {
namespace {

bool has_a_device_to_lose() { return runs_with({"RILL_DEVICE=sim:3"}); }

void lose_the_device() {
  sim::fault(default_device());
  EXPECT_THROW_NAMING(ones<int>({2}).to_vector(), DeviceError, "lost");
}

TEST(LostDevices, DoNotKeepSyncWaitingForAPromise) {
  if (!has_a_device_to_lose()) return;
  auto a = zeros<int>({2});
  const Promise<> never;
  after(never.future(), a);
  add(a, 1);
  lose_the_device();
  EXPECT_NO_THROW(sync());
}

TEST(LostDevices, EndABorrowAfterItsOwnUsersAndNoOthers) {
  if (!has_a_device_to_lose()) return;
  Ints values(100'000);
  auto all = borrow(values);
  std::latch started(1), unrelated(1);
  const Promise<> arrived;
  const auto receiving = on_host([&](View<int>) { return started.count_down(), arrived.future(); }, all);
  on_host(concurrent([&] { unrelated.wait(); }));
  flush();
  started.wait();
  lose_the_device();
  const Promise<> ended;
  const std::jthread ending([&] {
    EXPECT_THROW_NAMING(all.finish(), DeviceError, "lost");
    ended.set_value();
  });
  EXPECT_FALSE(ended.future().wait_for(std::chrono::milliseconds(50)));
  arrived.set_value();
  EXPECT_TRUE(becomes_ready(ended.future()));
  unrelated.count_down();
  take_unread_failures();
}

}  // namespace
}  // namespace rill::test
