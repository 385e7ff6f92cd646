#include "conformance/common.hpp"

// The system's Boost.Context does not tell the sanitizers when it changes stacks.
#if RILL_FIBER && !RILL_SANITIZED

#include <boost/fiber/all.hpp>
#include <rill/fiber.hpp>

#include "support/threads.hpp"

namespace rill::test {
namespace {

using Fiber = boost::fibers::fiber;

void on_a_fiber_thread(const std::function<void()>& work) {
  on_threads(1, [&](int) {
    fiber::enable();
    work();
  });
}

RILL_DEVICE_SUITE(Fibers);

TEST_P(Fibers, EveryWaitSuspendsOnlyItsFiber) {
  const Stream stream = device().stream("fibers");
  const std::vector<std::function<void(Array<int>&)>> waits{
      [](Array<int>& a) { a.ready().get(); },
      [](Array<int>& a) { EXPECT_TRUE(a.fetch().wait_for(patience)); },
      [](Array<int>& a) { EXPECT_TRUE(holds(a, {1, 2})); },
      [](Array<int>& a) { a.host_write()[0] = 1; },
      [](Array<int>& a) {
        a.device().kind() == "opencl" ? static_cast<void>(a.host_read()) : static_cast<void>(lend(a));
      },
      [](Array<int>&) { sync(); },
      [&](Array<int>&) { stream.sync(); },
  };
  for (const auto& wait : waits) {
    on_a_fiber_thread([&] {
      auto a = counting({2}, device());
      const Promise<> promise;
      after(promise.future(), a);
      add.on(stream)(a, 1);
      bool opened = false;
      Fiber waiter([&] {
        wait(a);
        EXPECT_TRUE(opened);
      });
      Fiber opener([&] {
        boost::this_fiber::sleep_for(std::chrono::milliseconds(2));
        opened = true;
        promise.set_value();
      });
      waiter.join();
      opener.join();
    });
  }
}

TEST_P(Fibers, ThatLaunchAndWaitInTurnEachGetTheirOwnResult) {
  constexpr int fibers = 16, rounds = 40;
  on_a_fiber_thread([&] {
    std::vector<Fiber> all;
    all.reserve(fibers);
    for (int k = 0; k < fibers; ++k) {
      all.emplace_back([&, k] {
        auto a = zeros<int>({1}, device());
        for (int round = 0; round < rounds; ++round) {
          add_indices(Range{1}, a, a, 0);
          add(a, k);
          a.ready().get();
        }
        EXPECT_EQ(a.item(), k * rounds);
      });
    }
    for (Fiber& one : all) one.join();
  });
}

TEST_P(Fibers, EachHaveTheirOwnStreamAndRecording) {
  on_a_fiber_thread([&] {
    auto a = counting({2}, device()), b = counting({2}, device());
    Fiber recorder([&] {
      const Graph graph = device().record([&] {
        boost::this_fiber::yield();
        add(a, 1);
      });
    });
    Fiber other([&] { add(b, 1); });
    recorder.join();
    other.join();
    EXPECT_TRUE(holds(a, {0, 1}));
    EXPECT_TRUE(holds(b, {1, 2}));
  });
}

TEST_P(Fibers, MayMoveBetweenThreadsUnderASharedScheduler) {
  on_threads(2, [&](int) {
    boost::fibers::use_scheduling_algorithm<boost::fibers::algo::shared_work>();
    fiber::enable();
    static boost::fibers::barrier both(2);
    std::vector<Fiber> all(4);
    for (Fiber& one : all) {
      one = Fiber([&] {
        auto a = zeros<int>({1}, device());
        for (int round = 1; round <= 50; ++round) {
          add(a, 1);
          EXPECT_EQ(round % 2 == 0 ? a.item() : a.fetch().get()[0], round);
        }
      });
    }
    for (Fiber& one : all) one.join();
    both.wait();
  });
}

}  // namespace
}  // namespace rill::test

#else

TEST(Fibers, NeedBoostFiber) { GTEST_SKIP() << "built without Boost.Fiber, or with a sanitizer"; }

#endif
