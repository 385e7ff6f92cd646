#include <mutex>
#include <random>
#include <thread>

#include "conformance/common.hpp"
#include "support/threads.hpp"

namespace rill::test {
namespace {

constexpr int threads = 8;
constexpr int steps = 300;

RILL_KERNEL(stir_in, (std::int64_t i, rill::View<int> to, rill::View<const int> from),
            { to[i] = static_cast<int>(3U * to[i] + from[i] + 1U); });

RILL_DEVICE_SUITE(Threads);

TEST_P(Threads, EachSeeTheirOwnProgramOrder) {
  const auto step = ones<int>({16}, device());
  on_threads(threads, [&](int number) {
    auto a = full<int>({16}, number, device());
    for (int i = 1; i <= steps; ++i) {
      add(a, Array<int>(step));
      if (i % 37 == number) flush();
      if (i % 101 == number) rill::sync();
      if (i % 50 == 0) on_host([](View<int> view, int expected) { EXPECT_EQ(view[3], expected); }, a, number + i);
    }
    EXPECT_TRUE(holds_only(a, number + steps));
  });
}

TEST_P(Threads, SharingOneArrayLoseNoUpdateAndSeeNoHalfOfOne) {
  auto a = zeros<int>({64}, device());
  on_threads(threads, [&](int) {
    for (int i = 1; i <= steps; ++i) {
      add(a, 1);
      if (i % 60 != 0) continue;
      const Ints seen = a.to_vector();
      EXPECT_EQ(seen, Ints(64, seen[0]));
      EXPECT_GE(seen[0], i);
    }
  });
  EXPECT_TRUE(holds_only(a, threads * steps));
}

TEST_P(Threads, TakingTurnsUnderALockGiveWhatThatOrderGives) {
  constexpr int count = 24;
  std::vector<Array<int>> arrays;
  arrays.reserve(count);
  for (int at = 0; at < count; ++at) arrays.push_back(zeros<int>({1}, device()));
  std::vector<unsigned> model(count);
  std::mutex turn;
  on_threads(threads, [&](int number) {
    std::mt19937 random(number);
    for (int i = 1; i <= steps; ++i, std::this_thread::yield()) {
      const unsigned to = random() % count;
      const unsigned from = (to + 1 + random() % (count - 1)) % count;
      std::unique_lock lock(turn);
      stir_in(Range{1}, arrays[to], arrays[from]);
      model[to] = 3 * model[to] + model[from] + 1;
      if (i % 29 != 0) continue;
      const auto seen = arrays[from].fetch();
      const Ints expected{static_cast<int>(model[from])};
      lock.unlock();
      EXPECT_EQ(seen.get(), expected);
    }
  });
  for (int at = 0; at < count; ++at) EXPECT_TRUE(holds_only(arrays[at], static_cast<int>(model[at])));
}

TEST_P(Threads, WritingNeighbouringSlicesKeepEachOthersElements) {
  auto table = zeros<int>({4, threads}, device());
  on_threads(threads, [&](int number) {
    const auto column = table.select(1, number);
    for (int i = 0; i < 20; ++i) {
      add(column, number);
      on_host(concurrent([](View<int> view) { ++view[2]; }), column);
    }
    EXPECT_TRUE(holds(column, {20 * number, 20 * number, 20 * number + 20, 20 * number}));
  });
}

TEST_P(Threads, WaitingForOneFutureAllWakeAndDoNotBlockTheOthers) {
  auto a = zeros<int>({1}, device());
  Gate gate;
  gate.hold(a);
  add(a, 7);
  const auto result = on_host([](View<const int> view) { return view[0]; }, a);
  on_threads(threads, [&](int number) {
    if (number == 0) {
      EXPECT_TRUE(holds_only(ones<int>({4}, device()), 1));
      gate.open();
    }
    EXPECT_EQ(number % 2 == 0 ? result.get() : a.item(), 7);
  });
}

TEST_P(Threads, SyncWaitsForTheWorkOfThoseThatHaveEnded) {
  auto a = zeros<int>({1}, device());
  int calls = 0;
  on_threads(threads, [&](int) {
    add(a, 1);
    on_host([&](View<const int>) { ++calls; }, a);
  });
  rill::sync();
  EXPECT_EQ(calls, threads);
}

}  // namespace
}  // namespace rill::test
