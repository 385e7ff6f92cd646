#include "conformance/common.hpp"
#include "support/child.hpp"

namespace rill::test {
namespace {

RILL_SHARED(struct Both {
  rill::View<int, 2> to;
  rill::View<const int> from;
});
RILL_KERNEL(spread, (rill::Index<2> i, Both both), {
  const rill::View<const int> copied = both.from;
  both.to[i] = copied(i[1]);
});
RILL_KERNEL(set_by_address, (std::int64_t i, rill::View<int> out), { out.data()[i] = 1; });

RILL_DEVICE_SUITE(CheckMode);

TEST_P(CheckMode, NamesTheKernelTheIndexAndThePlaceOfEachFault) {
  if (!runs_with({"RILL_MODE=check"})) return;
  auto all = counting({8}, device());
  const auto indices = array({0, 4, 1, -1}, device());
  add_at(Range{1}, all.slice(0, 4), indices, 1);
  EXPECT_THROW_NAMING(add_at(Range{2}, all.slice(0, 4), indices, 1), CheckError,
                      "add_at (check_test.cpp:", "index [4] of argument 2 'out'", "shape [4]");
  EXPECT_THROW_NAMING(add_at(Range{1}, all, indices.slice(3, 4), 1), CheckError, "index [-1]");
  EXPECT_TRUE(holds(all.slice(3, 6), {3, 4, 5}));
  auto table = empty<int>({2, 3}, device());
  EXPECT_THROW_NAMING(spread(Range{3, 1}, Both{table, all}), CheckError, "index [2, 0] of argument 2 'both'");

  // Only what a kernel reads needs to have been written.
  auto some = empty<int>({3}, device());
  EXPECT_THROW_NAMING(some.fetch(), CheckError, "nothing has written");
  some.slice(0, 2) = 7;
  spread(Range{2, 2}, Both{table, some});
  EXPECT_TRUE(holds(table.select(1, 1), {7, 7}));
  EXPECT_THROW_NAMING(table.select(0, 1).to_vector(), CheckError, "to_vector (check_test.cpp:", "reads the index [2]");
  EXPECT_THROW_NAMING(add(all.slice(0, 3), some), CheckError, "add (check_test.cpp:", "reads the index [2]");
  EXPECT_THROW_NAMING(spread(Range{1, 3}, Both{table, some}), CheckError, "reads the index [2] of argument 2 'both'");
  set_by_address(Range{3}, some);
  EXPECT_TRUE(holds_only(some, 1));
  auto other = empty<int>({2}, device());
  other.slice(0, 1) = 1;
  on_host([](View<int> view) { view[1] = 1; }, other);
  EXPECT_TRUE(holds_only(other, 1));

  auto [edge, inner] = all.parts<2>();
  add_at(Range{2}, edge, indices, 1);
  add_at(Range{1}, inner, indices.slice(2, 3), 1);
  EXPECT_THROW_NAMING(add_at(Range{2}, inner, indices.slice(1, 3), 1), CheckError, "index [4]", "through part 1",
                      "belongs to part 0");

  const Graph graph = device().record([&] { add_at(Range{2}, some, indices, 1); });
  EXPECT_THROW_NAMING(graph.launch().get(), CheckError, "index [4]");
}

TEST_P(CheckMode, LetsRightProgramsRun) {
  if (!runs_with({"RILL_MODE=check"})) return;
  auto x = empty<int>({8}, device());
  x.ready().get();
  const auto values = counting({4}, device());
  const Promise<> gate;
  x.slice(4, 8) = 1;
  after(gate.future(), x.slice(0, 4));
  add_indices(Range{4}, x.slice(0, 4), values, 0);
  add_at(Range{4}, x.slice(4, 8), values, 1);
  EXPECT_TRUE(holds_only(x.slice(4, 8), 2));
  gate.set_value();

  auto grown = empty<int>({2}, device()), out = empty<int>({4}, device());
  grown.slice(0, 1) = 5;
  grown.resize({9});
  EXPECT_TRUE(holds(grown.slice(0, 1), {5}));
  for_each_tile(
      {.rows = 2},
      [](const Tile& tile, Slice<int> to, Slice<const int> from) { add_indices(Range{tile.rows}, to, from, 0); }, out,
      values);
  EXPECT_TRUE(holds(out, count_up(4)));
}

TEST_P(CheckMode, LeavesAFaultBehindAnOutsideEventToTheNextWait) {
  if (!runs_with({"RILL_MODE=check"})) return;
  auto all = counting({2}, device());
  const Promise<> gate;
  after(gate.future(), all);
  add_at(Range{1}, all, array({2}, device()), 1);
  gate.set_value();
  EXPECT_THROW_NAMING(sync(), CheckError, "add_at (check_test.cpp:", "index [2]");
}

}  // namespace
}  // namespace rill::test
