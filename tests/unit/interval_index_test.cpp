#include "base/interval_index.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace rill::detail {
namespace {

TEST(IntervalIndex, FindsAllThatMeetAnIntervalAndFewOthers) {
  using Interval = IntervalIndex<int>::Interval;
  std::mt19937 random(1);
  const auto any = [&] {
    const std::uint64_t first = random() % 1'000'000;
    return Interval{first, first + random() % (1 << random() % 12)};
  };
  IntervalIndex<int> index;
  std::vector<Interval> all{{0, ~std::uint64_t{0}}};
  while (all.size() < 2000) all.push_back(any());
  for (int at = 0; at < 2000; ++at) index.add(all[at], at);
  for (int turn = 0; turn < 200; ++turn) {
    const Interval wanted = turn % 2 == 0 ? any() : Interval{all[turn].last, all[turn].last};
    std::set<int> found;
    index.for_each_near(wanted, [&](int at) { found.insert(at); });
    EXPECT_LT(found.size(), 20);
    for (int at = 0; at < 2000; ++at)
      ASSERT_TRUE(found.contains(at) || all[at].last < wanted.first || all[at].first > wanted.last);
  }
  index.erase_near_if(all[0], [](int at) { return at % 2 == 0; });
  EXPECT_EQ(index.size(), 1000);
}

}  // namespace
}  // namespace rill::detail
