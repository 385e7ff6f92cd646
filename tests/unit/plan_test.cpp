#include "plan/plan.hpp"

#include <gtest/gtest.h>

#include <deque>
#include <initializer_list>
#include <string>
#include <vector>

namespace rill::detail {
namespace {

constexpr std::int64_t buffer_size = 100;
constexpr OpTraits light{OpKind::index};
constexpr OpTraits heavy{OpKind::index, true};
constexpr OpTraits map{OpKind::map};

enum Buffer : std::uint32_t { a, b, c, d, buffer_count };

struct Use {
  Buffer buffer;
  Mode mode;
  Region region;
};

Use reads(Buffer buffer, Region region = {}) { return {buffer, Mode::read, region}; }
Use updates(Buffer buffer, Region region = {}) { return {buffer, Mode::update, region}; }
Use writes(Buffer buffer, Region region = {}) { return {buffer, Mode::overwrite, region}; }
Region between(std::int64_t low, std::int64_t high) {
  return region_of({.offset = low, .shape = {high - low}}, {high - low}, buffer_size);
}

struct Call {
  OpTraits traits;
  std::initializer_list<Use> uses;
};

/// Nothing can use the `dead` buffers afterwards.
Batch batch_of(std::initializer_list<Call> calls, std::initializer_list<Buffer> dead = {}) {
  static std::deque<Function> functions;  // A Plan points to them.
  Batch batch;
  batch.dead.resize(buffer_count);
  for (const Buffer buffer : dead) batch.dead[buffer] = 1;
  for (const auto& [traits, uses] : calls) {
    Function& function = functions.emplace_back();
    function.index_rank = traits.kind == OpKind::index ? 1 : 0;
    const std::vector<std::byte> bytes(8 * (1 + uses.size()));
    const Domain domain{buffer_size};
    batch.add_op(is_transfer(traits.kind) ? nullptr : &function, traits, bytes,
                 traits.kind == OpKind::map ? &domain : nullptr, {"test", {}});
    std::uint32_t offset = 0;
    for (const Use& use : uses) {
      offset += 8;
      function.parameters.push_back({Parameter::Kind::value, use.mode, element_type<float>, offset});
      batch.add_access(use.buffer, use.region, offset, use.mode);
    }
  }
  return batch;
}

/// Plans the calls with no fusion, so that launch n is call n.
Plan plan_of(std::initializer_list<Call> calls, int lanes = 1, std::initializer_list<Buffer> dead = {}) {
  return make_plan(batch_of(calls, dead), {.fuse = false, .lanes = lanes});
}

/// "02 1" if calls 0 and 2 share the first launch.
std::string fused(std::initializer_list<Call> calls) {
  const Groups groups = fuse(batch_of(calls));
  std::string text;
  for (std::size_t at = 0; at < groups.ops.size(); ++at) {
    text += (std::ranges::count(groups.ends, at) > 0 ? " " : "") + std::to_string(groups.ops[at]);
  }
  return text;
}

/// "0>2 1>2" if launch 2 follows launches 0 and 1.
std::string edges(const Plan& plan) {
  std::string text;
  for (std::size_t at = 0; at < plan.launches.size(); ++at) {
    const auto parents = plan.edges_of(plan.launches[at]);
    for (std::uint32_t parent = 0; parent < plan.launches.size(); ++parent) {
      if (std::ranges::count(parents, parent) == 0) continue;
      text += (text.empty() ? "" : " ") + std::to_string(parent) + '>' + std::to_string(at);
    }
  }
  return text;
}

/// A digit for each launch, with a star if another lane waits for it.
std::string lanes(const Plan& plan) {
  std::string text;
  for (const Launch& launch : plan.launches) text += std::to_string(launch.lane) + (launch.signals ? "*" : "");
  return text;
}

/// The buffers that a launch writes to memory, by name.
std::string stores(const Plan& plan, std::size_t launch) {
  std::string text;
  for (const Access& access : plan.accesses_of(plan.launches[launch])) {
    if (access.writes()) text += static_cast<char>('a' + access.slot);
  }
  return text;
}

TEST(Link, ReadsFollowTheWriteButNotEachOther) {
  EXPECT_EQ(edges(plan_of({{light, {writes(a)}}, {light, {reads(a)}}, {light, {reads(a)}}})), "0>1 0>2");
}

TEST(Link, AWriteFollowsEveryRead) {
  EXPECT_EQ(edges(plan_of({{light, {reads(a)}}, {light, {reads(a)}}, {light, {writes(a)}}})), "0>2 1>2");
}

TEST(Link, AWriteFollowsAWrite) { EXPECT_EQ(edges(plan_of({{light, {writes(a)}}, {light, {writes(a)}}})), "0>1"); }

TEST(Link, AnOpDoesNotFollowItselfOrOtherBuffers) {
  EXPECT_EQ(edges(plan_of({{light, {reads(a), writes(a)}}, {light, {updates(b)}}})), "");
}

TEST(Link, ImpliedEdgesAreDropped) {
  const Plan plan = plan_of({{light, {writes(a), writes(d)}},
                             {light, {reads(a), reads(d), writes(b)}},
                             {light, {reads(b), writes(c)}},
                             {light, {reads(a), reads(c)}}});
  EXPECT_EQ(edges(plan), "0>1 1>2 2>3");
  EXPECT_EQ(plan.edges.size(), 3U);
}

TEST(Link, DisjointSlicesAreIndependent) {
  const Plan plan = plan_of({{light, {writes(a, between(0, 50))}},
                             {light, {writes(a, between(50, 100))}},
                             {light, {reads(a, between(49, 51))}}});
  EXPECT_EQ(edges(plan), "0>2 1>2");
}

TEST(Link, APartialWriteDoesNotHideAnEarlierOne) {
  const Plan plan =
      plan_of({{light, {writes(a)}}, {light, {writes(a, between(0, 50))}}, {light, {reads(a, between(50, 100))}}});
  EXPECT_EQ(edges(plan), "0>1 0>2");
}

TEST(Link, AssumesGeometryOnlyIfItLeftAnEdgeOut) {
  const auto assumes = [](Region second) {
    return plan_of({{light, {writes(a, between(0, 50))}}, {light, {reads(a, second)}}}).assumes_geometry;
  };
  EXPECT_TRUE(assumes(between(50, 100)));
  EXPECT_FALSE(assumes(between(49, 100)));
}

TEST(AssignLanes, UnrelatedChainsGetALaneEach) {
  EXPECT_EQ(
      lanes(plan_of({{light, {updates(a)}}, {light, {updates(b)}}, {light, {updates(a)}}, {light, {updates(b)}}}, 4)),
      "0101");
}

TEST(AssignLanes, UsesNoMoreLanesThanThereAre) {
  const auto with = [](int count) {
    return lanes(plan_of({{heavy, {updates(a)}}, {heavy, {updates(b)}}, {heavy, {updates(c)}}}, count));
  };
  EXPECT_EQ(with(1), "000");
  EXPECT_EQ(with(2), "010");
}

TEST(AssignLanes, ADiamondForksOnlyIfItIsHeavy) {
  const auto diamond = [](OpTraits traits) {
    return lanes(plan_of({{traits, {writes(a)}},
                          {traits, {reads(a), writes(b)}},
                          {traits, {reads(a), writes(c)}},
                          {traits, {reads(b), reads(c)}}},
                         4));
  };
  EXPECT_EQ(diamond(light), "0000");
  EXPECT_EQ(diamond(heavy), "0*0*11");
}

TEST(AssignLanes, OnlyHeavyTransfersHaveLanesOfTheirOwn) {
  const auto round_trip = [](bool is_heavy) {
    return lanes(plan_of({{{OpKind::upload, is_heavy}, {writes(a), reads(b)}},
                          {light, {updates(a)}},
                          {{OpKind::download, is_heavy}, {writes(c), reads(a)}}},
                         4));
  };
  EXPECT_EQ(round_trip(true), "4*0*5");
  EXPECT_EQ(round_trip(false), "000");
}

TEST(Fuse, AMapMovesUpPastWhatItIsIndependentOf) {
  EXPECT_EQ(fused({{map, {writes(a)}}, {light, {reads(a), writes(c)}}, {map, {writes(b), reads(a)}}}), "02 1");
}

TEST(Fuse, AGroupMovesDownUnlessSomethingInBetweenNeedsIt) {
  EXPECT_EQ(fused({{map, {writes(a)}}, {light, {writes(c)}}, {map, {updates(a), reads(c)}}}), "1 02");
  EXPECT_EQ(fused({{map, {writes(a)}}, {light, {reads(a), writes(c)}}, {map, {writes(b), reads(c)}}}), "0 1 2");
}

TEST(Fuse, AResultThatIsReadAtOtherPlacesEndsTheGroup) {
  EXPECT_EQ(fused({{map, {writes(a, between(0, 50))}}, {map, {writes(b), reads(a, between(0, 50))}}}), "01");
  EXPECT_EQ(fused({{map, {writes(a, between(0, 50))}}, {map, {writes(b), reads(a, between(1, 51))}}}), "0 1");
}

TEST(Lower, ADeadValueIsNotStored) {
  const Plan plan = plan_of({{map, {writes(a), writes(b), reads(c)}}}, 1, {a});
  EXPECT_EQ(stores(plan, 0), "b");
  EXPECT_EQ(plan.accesses.size(), 2U);
}

TEST(Lower, ADeadBufferIsStoredUntilItsLastRead) {
  const Plan plan = plan_of({{map, {writes(a)}}, {map, {updates(a), writes(b)}}}, 1, {a});
  EXPECT_EQ(stores(plan, 0), "a");
  EXPECT_EQ(stores(plan, 1), "b");
  EXPECT_EQ(edges(plan), "0>1");
}

TEST(Lower, AnOverwrittenOperandIsLoadedOnlyIfItIsAlsoRead) {
  const Plan plan = plan_of({{map, {writes(a)}}, {map, {writes(b), reads(b)}}});
  EXPECT_EQ(plan.accesses_of(plan.launches[0]).front().mode, Mode::overwrite);
  EXPECT_EQ(plan.accesses_of(plan.launches[1]).front().mode, Mode::update);
}

}  // namespace
}  // namespace rill::detail
