#include "plan/loop_finder.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>
#include <vector>

namespace rill::detail {
namespace {

/// The signatures of one period.
using Loop = std::vector<std::uint64_t>;
/// The signatures of each distinct window.
using Windows = std::set<std::vector<std::uint64_t>>;

/// The windows that the loop meets once it is steady, if it is entered at `phase`.
Windows steady_windows(const Loop& loop, std::size_t phase) {
  // A cut can creep toward its place by one Op in each turn.
  const std::size_t turn = loop.size() + LoopFinder::most_ops;
  const std::size_t steady = phase + 20 * turn;
  LoopFinder finder;
  Windows windows;
  std::vector<std::uint64_t> window;
  for (std::size_t at = phase; at < steady + 6 * turn; ++at) {
    const std::uint64_t signature = loop[at % loop.size()];
    if (finder.cuts_before(signature, window.size())) {
      if (at > steady) windows.insert(window);
      window.clear();
    }
    window.push_back(signature);
  }
  return windows;
}

/// All starting phases together meet no more windows than it takes to cover the period three times, and `spare`.
void expect_few_windows(Loop (*make_loop)(std::size_t period, std::mt19937_64& random), std::size_t spare = 0) {
  std::mt19937_64 random(1);
  for (std::size_t period = 1; period <= 5000; period += 1 + period / 64) {
    const Loop loop = make_loop(period, random);
    Windows all;
    for (int start = 0; start < 4; ++start) all.merge(steady_windows(loop, random() % period));
    EXPECT_FALSE(all.empty()) << "period " << period;
    EXPECT_LE(all.size(), 3 * (1 + period / LoopFinder::least_ops) + spare) << "period " << period;
    for (const auto& window : all) EXPECT_LE(window.size(), LoopFinder::most_ops) << "period " << period;
  }
}

TEST(LoopFinder, ALoopOfDistinctOpsMeetsTheSameFewWindows) {
  expect_few_windows([](std::size_t period, std::mt19937_64& random) {
    Loop loop(period);
    for (std::uint64_t& signature : loop) signature = random();
    return loop;
  });
}

TEST(LoopFinder, ALoopOfFewKindsOfOpMeetsTheSameFewWindows) {
  expect_few_windows([](std::size_t period, std::mt19937_64& random) {
    const Loop kinds{random(), random(), random(), random(), random()};
    Loop loop(period);
    for (std::uint64_t& signature : loop) signature = kinds[random() % kinds.size()];
    return loop;
  });
}

TEST(LoopFinder, ALoopWithOneOddOpMeetsTheSameFewWindows) {
  const auto make_loop = [](std::size_t period, std::mt19937_64& random) {
    Loop loop(period, random());
    loop.front() = random();
    return loop;
  };
  // The odd Op starts no window while it falls this close after a cut.
  expect_few_windows(make_loop, LoopFinder::least_ops / 8);
}

TEST(LoopFinder, CutsAtTheLimitWhenNoOpRanksHighEnough) {
  LoopFinder finder;
  std::size_t size = 0;
  // Each signature is new, and ranks below the one before it.
  while (size <= LoopFinder::most_ops && !finder.cuts_before((100'000 - size) << 32 | size, size)) ++size;
  EXPECT_EQ(size, LoopFinder::most_ops);
}

}  // namespace
}  // namespace rill::detail
