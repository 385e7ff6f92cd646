#include "backend/cpu/team.hpp"

#include <gtest/gtest.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

namespace rill::detail {
namespace {

/// Whether the parts follow each other from 0 to `work`.
bool covers_once(std::int64_t work, std::int64_t least_work) {
  std::mutex mutex;
  std::vector<std::pair<std::int64_t, std::int64_t>> parts;
  run_on_team(work, least_work, [&](std::int64_t begin, std::int64_t end) {
    const std::lock_guard lock(mutex);
    parts.emplace_back(begin, end);
  });
  std::ranges::sort(parts);
  std::int64_t reached = 0;
  const auto follows = [&](auto part) { return part.first == std::exchange(reached, part.second); };
  return std::ranges::all_of(parts, follows) && reached == work;
}

TEST(Team, CoversWorkOfAnySizeOnce) {
  for (int round = 0; round < 50; ++round) {
    for (const std::int64_t work : {1LL, 2LL, 3LL, 17LL, 511LL, 4097LL, 100'003LL, (1LL << 40) + 1}) {
      for (const std::int64_t least_work : {0LL, 100LL, 1LL << 50}) ASSERT_TRUE(covers_once(work, least_work)) << work;
    }
  }
}

TEST(Team, TakesWorkFromAThreadThatIsHeldUp) {
  if (cpu_thread_count() == 1) GTEST_SKIP() << "there is one CPU";
  const std::int64_t work = std::int64_t{64} * cpu_thread_count();
  std::atomic<std::int64_t> left{work};
  run_on_team(work, 1, [&](std::int64_t begin, std::int64_t end) {
    left -= end - begin;
    while (begin == 0 && left > 0) std::this_thread::yield();
  });
  EXPECT_EQ(left, 0);
}

TEST(Team, KeepsToTheProgramsLimitOnThreads) {
  const auto stays_on_this_thread = [] {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 1);
    std::atomic<bool> stays{true};
    run_on_team(1000, 1, [&, caller = std::this_thread::get_id()](std::int64_t, std::int64_t) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      if (std::this_thread::get_id() != caller) stays = false;
    });
    return stays.load();
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // In a new process, where no helper is left from other tests.
  EXPECT_EXIT(std::_Exit(stays_on_this_thread() ? 0 : 1), testing::ExitedWithCode(0), "");
}

TEST(Team, RethrowsAnExceptionOfAnyThreadAndGoesOn) {
  for (const std::int64_t at : {0, 999}) {
    const auto fail = [&](std::int64_t begin, std::int64_t end) {
      if (begin <= at && at < end) throw std::range_error("a part");
    };
    EXPECT_THROW(run_on_team(1000, 1, fail), std::range_error);
    EXPECT_TRUE(covers_once(1000, 1));
  }
}

}  // namespace
}  // namespace rill::detail
