#include "base/region.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <random>
#include <set>

#include "base/region_index.hpp"

namespace rill::detail {
namespace {

constexpr std::int64_t planes = 5;
constexpr std::int64_t rows = 6;
constexpr std::int64_t columns = 8;
constexpr std::int64_t grid_size = planes * rows * columns;
constexpr int trials = 20'000;

using Members = std::bitset<grid_size>;

Handle grid() { return {.shape = {planes, rows, columns}, .strides = {rows * columns, columns, 1}}; }

Region region(const Handle& array, Part part = {}) { return region_of(array, array.shape, grid_size, part); }

Region face(int axis, std::int64_t index) { return region(select(grid(), axis, index, {})); }

/// Half of the axes are left whole, so that axes merge and boxes nest.
Handle random_box(std::mt19937& random) {
  Handle box = grid();
  for (int axis = 0; axis < 3; ++axis) {
    if (random() % 2 == 0) continue;
    const std::int64_t low = random() % box.shape[axis];
    const std::int64_t high = low + 1 + random() % (box.shape[axis] - low);
    box = slice(box, axis, low, high, 1 + random() % 3, {});
  }
  return box;
}

Members members(const Handle& box) {
  Members found;
  for (std::int64_t i = 0; i < box.shape[0]; ++i) {
    for (std::int64_t j = 0; j < box.shape[1]; ++j) {
      for (std::int64_t k = 0; k < box.shape[2]; ++k) {
        found.set(box.offset + i * box.stride(0) + j * box.stride(1) + k * box.stride(2));
      }
    }
  }
  return found;
}

TEST(Regions, OverlapExactlyWhenTheyShareAnElement) {
  std::mt19937 random(1);
  for (int trial = 0; trial < trials; ++trial) {
    const Handle a = random_box(random);
    const Handle b = random_box(random);
    ASSERT_EQ(may_overlap(region(a), region(b)), (members(a) & members(b)).any()) << "trial " << trial;
  }
}

struct Numbered {
  Region where;
  int number;

  const Region& region() const { return where; }
};

TEST(Regions, AreFoundInAnIndexByAllThatOverlapThem) {
  std::mt19937 random(3);
  RegionIndex<Numbered> index;
  std::vector<Region> all;
  for (int at = 0; at < 500; ++at) index.add({all.emplace_back(region(random_box(random))), at});
  for (const Region& wanted : all) {
    std::set<int> found;
    index.for_each_near(wanted, [&](const Numbered& entry) { found.insert(entry.number); });
    for (int at = 0; at < 500; ++at) ASSERT_TRUE(found.contains(at) || !may_overlap(wanted, all[at]));
  }
  index.erase_near_if({}, [](const Numbered& entry) { return entry.number % 5 != 0; });
  EXPECT_EQ(index.size(), 100);
}

TEST(Regions, ThatAreColumnsAreNotNearEachOther) {
  const auto column = [](int at) { return Region{.rank = 1, .offset = at, .axes = {{{50, 1000}}}}; };
  RegionIndex<Numbered> index;
  for (int at = 0; at < 1000; ++at) index.add({column(at), at});
  std::vector<int> found;
  index.for_each_near(column(7), [&](const Numbered& entry) { found.push_back(entry.number); });
  EXPECT_EQ(found, std::vector{7});
}

TEST(Regions, CoverOnlyWhatTheyHoldAndIntervalsCoverAllOfThat) {
  std::mt19937 random(2);
  for (int trial = 0; trial < trials; ++trial) {
    const Handle outer = random_box(random);
    const Handle inner = random_box(random);
    const bool holds = (members(inner) & ~members(outer)).none();
    const bool must_know = region(outer).contiguous() || members(inner) == members(outer);
    const bool covered = covers(region(outer), region(inner));
    ASSERT_TRUE(covered ? holds : !(holds && must_know)) << "trial " << trial;
    ASSERT_EQ(contains(region(outer), region(inner), grid_size), holds) << "trial " << trial;
  }
}

TEST(Regions, AllOfAStorageIsWhole) {
  EXPECT_TRUE(region(grid()).whole());
  EXPECT_TRUE(region_of({.shape = {grid_size}}, {grid_size}, grid_size).whole());
  EXPECT_FALSE(region_of({.shape = {grid_size - 1}}, {grid_size - 1}, grid_size).whole());
}

TEST(Regions, OppositeFacesAreDisjointAndAdjacentOnesMeet) {
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_FALSE(may_overlap(face(axis, 0), face(axis, grid().shape[axis] - 1))) << "axis " << axis;
    EXPECT_TRUE(may_overlap(face(axis, 1), face((axis + 1) % 3, 2))) << "axis " << axis;
  }
}

TEST(Regions, ColumnsOfAHugeMatrixAreDisjoint) {
  constexpr std::int64_t side = 1 << 20;
  const Handle matrix{.shape = {side, side}, .strides = {side, 1}};
  const auto line = [&](int axis, std::int64_t index) {
    return region_of(select(matrix, axis, index, {}), {side}, side * side);
  };
  EXPECT_FALSE(may_overlap(line(1, 7), line(1, 8)));
  EXPECT_TRUE(may_overlap(line(1, 7), line(0, side - 1)));
}

TEST(Regions, PartsAreDisjointOnlyWithinTheirPartition) {
  const Region part = region(grid(), {1, 0});
  EXPECT_FALSE(may_overlap(part, region(grid(), {1, 1})));
  EXPECT_TRUE(may_overlap(part, part));
  EXPECT_TRUE(may_overlap(part, region(grid(), {2, 1})));
  EXPECT_TRUE(may_overlap(part, Region{}));
  EXPECT_TRUE(may_overlap(part, face(0, 0)));
}

TEST(Regions, APartCoversNothingButItself) {
  const Region part = region(grid(), {1, 0});
  EXPECT_TRUE(covers(part, part));
  EXPECT_TRUE(covers(Region{}, part));
  EXPECT_FALSE(covers(part, region(grid(), {1, 1})));
  EXPECT_FALSE(covers(part, face(0, 0)));
  EXPECT_FALSE(covers(part, Region{}));
}

}  // namespace
}  // namespace rill::detail
