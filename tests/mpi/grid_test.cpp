#include <numeric>

#include "mpi/ranks_test.hpp"

namespace rill::test {
namespace {

// Each neighbour has a weight of its own, so that no wrong one can go unseen.
RILL_SHARED(template <class Read> unsigned mixed(rill::Index<3> i, rill::Index<3> reach, bool corners, Read read) {
  unsigned total = 0;
  for (std::int64_t z = -reach[0]; z <= reach[0]; ++z)
    for (std::int64_t y = -reach[1]; y <= reach[1]; ++y)
      for (std::int64_t x = -reach[2]; x <= reach[2]; ++x)
        if (corners || (z != 0) + (y != 0) + (x != 0) <= 1) total = 31 * total + read(i[0] + z, i[1] + y, i[2] + x);
  return total;
});
RILL_KERNEL(mix,
            (rill::Index<3> i, rill::OutView<unsigned, 3> out, rill::View<const unsigned, 3> in, rill::Index<3> reach,
             bool corners),
            {
              out[i] =
                  mixed(i, reach, corners, [&](std::int64_t z, std::int64_t y, std::int64_t x) { return in(z, y, x); });
            });
RILL_KERNEL(number, (std::int64_t i, rill::OutView<int, 2> out, rill::Index<1> first),
            { out(0, i) = out(1, i) = static_cast<int>(first[0] + i); });
// Component 0 moves up, and component 1 down. The third reads what no neighbour sends.
RILL_KERNEL(shift, (std::int64_t i, rill::View<int, 2> out, rill::View<const int, 2> in, rill::View<int> unsent), {
  out(0, i) = in(0, i - 1);
  out(1, i) = in(1, i + 1);
  unsent[i] = in(0, i + 1);
});
RILL_KERNEL(take_left, (std::int64_t i, rill::View<int, 2> out, rill::View<const int, 2> in, int first), {
  for (int column = 0; column < 2; ++column) out(first + i, column) = in(first + i - 1, column);
});

using Grids = RanksTest;

std::vector<unsigned> mix_on_host(const std::vector<unsigned>& in, const Shape& cells,
                                  const mpi::GridOptions& options) {
  const auto read = [&](auto... along) {
    Index<3> i{along...};
    for (int axis = 0; axis < 3; ++axis) {
      if (options.periodic[axis]) i[axis] = (i[axis] + cells[axis]) % cells[axis];
      if (i[axis] < 0 || i[axis] >= cells[axis]) return 0U;
    }
    return in[(i[0] * cells[1] + i[1]) * cells[2] + i[2]];
  };
  std::vector<unsigned> out(in.size());
  for (std::int64_t at = 0; at < cells.size(); ++at)
    out[at] = mixed({at / cells[2] / cells[1], at / cells[2] % cells[1], at % cells[2]},
                    {options.halo[0], options.halo[1], options.halo[2]}, options.corners, read);
  return out;
}

TEST_F(Grids, GiveWhatOneLoopOverTheWholeGives) {
  const std::vector<std::pair<Shape, mpi::GridOptions>> cases{
      {{9, 7, 5}, {.periodic = {true, true, true}}},
      {{11, 9, 3}, {.periodic = {true, false, true}, .halo = 2}},
      {{4, 5, 300}, {.periodic = {false, true, true}, .halo = {1, 0, 3}, .ranks = {1, 1, size}}},
      {{4, 4, 4}, {.periodic = {true, true, false}, .corners = false, .ranks = {size, 1, 1}, .local_copies = false}}};
  for (const auto& [cells, options] : cases) {
    const mpi::Grid grid(MPI_COMM_WORLD, cells, options);
    auto u = grid.zeros<unsigned>(), v = grid.zeros<unsigned>();
    std::vector<unsigned> expected(cells.size());
    for (std::size_t at = 0; at < expected.size(); ++at) expected[at] = 7919 * at % 1000;
    grid.scatter(array(expected, cells, device), u, size - 1);
    for (int step = 0; step < 20; ++step) {
      grid.apply(mix, v, u, Index<3>{options.halo[0], options.halo[1], options.halo[2]}, options.corners);
      std::swap(u, v);
      expected = mix_on_host(expected, cells, options);
      if (step != 10) continue;
      u.write() += 1U;
      for (unsigned& value : expected) ++value;
    }
    EXPECT_EQ(grid.gather(u).to_vector(), rank == 0 ? expected : std::vector<unsigned>()) << cells;
    EXPECT_EQ(grid.sum(u).item(), std::accumulate(expected.begin(), expected.end(), std::uint64_t{0}));
    EXPECT_EQ(grid.max(u).item(), std::ranges::max(expected));
  }
}

TEST_F(Grids, SendOnlyTheComponentsThatASideNeedsAndOnlyWhenStale) {
  const mpi::Grid grid(world, {13}, {.periodic = {true}});
  const mpi::Components two{2,
                            [](mpi::PerAxis<int> side, int component) { return side[0] == (component == 0 ? -1 : 1); }};
  auto u = grid.zeros<int>(two), v = grid.zeros<int>(two);
  auto unsent = grid.zeros<int>();
  grid.apply(number, u, mpi::first_cell);
  grid.apply(shift, v, u, unsent);
  const auto first = static_cast<int>(grid.first()[0]), count = static_cast<int>(grid.block()[0]);
  EXPECT_EQ(v.read().select(0, 0).to_vector().front(), (first + 12) % 13);
  EXPECT_EQ(v.read().select(0, 1).to_vector().back(), (first + count) % 13);
  EXPECT_EQ(unsent.read().to_vector().back(), 0);

  // With the halo current, a rank needs no other.
  if (rank == 0) grid.apply(shift, v, u, unsent);
  EXPECT_TRUE(becomes_ready(v.read().ready()));
}

TEST_F(Grids, SendFacesOfMegabytes) {
  const Shape cells{size, 600, 500};
  const mpi::GridOptions options{.periodic = {true}, .halo = {1, 0, 0}, .ranks = {size, 1, 1}, .local_copies = false};
  const mpi::Grid grid(world, cells, options);
  auto u = grid.zeros<unsigned>(), v = grid.zeros<unsigned>();
  std::vector<unsigned> start(cells.size());
  std::iota(start.begin(), start.end(), 0U);
  grid.scatter(array(start, cells, device), u, 0);
  grid.apply(mix, v, u, Index<3>{1, 0, 0}, true);
  EXPECT_TRUE(grid.gather(v).to_vector() == (rank == 0 ? mix_on_host(start, cells, options) : std::vector<unsigned>()));
}

TEST_F(Grids, IndexOtherArraysByTheCellOfTheBlock) {
  const mpi::Grid grid(world, {5 * size}, {.periodic = {true}, .local_copies = false});
  auto u = grid.zeros<int>();
  grid.apply(add_indices, u, counting({5}, device), 10);
  EXPECT_TRUE(holds(u.read(), {0, 11, 22, 33, 44}));
}

TEST_F(Grids, RunTheInteriorWhileAHaloIsAwaited) {
  const mpi::Grid grid(world, {6 * size}, {.periodic = {true}, .local_copies = false});
  auto u = grid.zeros<int>({2}), v = grid.zeros<int>({2});
  auto unsent = grid.zeros<int>();
  grid.apply(number, u, mpi::first_cell);
  const Promise<> gate;
  after(gate.future(), u.write().slice_axis(1, 5, 6));
  const auto edge = v.read().slice_axis(1, 0, 1), middle = v.read().slice_axis(1, 1, 5);
  if (rank == 1) gate.set_value();
  grid.apply(shift, v, u, unsent);
  const Future<> border = edge.ready();
  if (rank == 1) {
    EXPECT_TRUE(holds(middle.select(0, 0), count_up(4, 6)));
    EXPECT_FALSE(border.ready());
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank != 1) gate.set_value();
  EXPECT_EQ(edge.to_vector().front(), (6 * rank + 6 * size - 1) % (6 * size));
}

TEST_F(Grids, RefuseWhatWouldGiveAWrongResult) {
  EXPECT_THROW_NAMING(mpi::Grid(world, {2 * size - 1}, {.periodic = {true}, .halo = 2}), ShapeError,
                      "has " + std::to_string(2 * size - 1) + " cells", "halo of 2 need " + std::to_string(2 * size));
  EXPECT_THROW_NAMING(mpi::Grid(world, {8, 8}, {.ranks = {5, 0}}), ShapeError, "cannot be arranged as [5, 0]");
  const mpi::Grid grid(world, {8});
  auto u = grid.zeros<int>({2}), v = grid.zeros<int>({2});
  auto unsent = grid.zeros<int>();
  EXPECT_THROW_NAMING(grid.apply(shift, u, u, unsent), ShapeError, "both written and read");
  auto kept = u.write();
  grid.apply(shift, v, u, unsent);
  kept = 1;
  EXPECT_THROW_NAMING(grid.apply(shift, v, u, unsent), Error, "call write() again");
  grid.scatter(zeros<int>({7}, device), unsent);
  EXPECT_THROW_NAMING(unsent.read().to_vector(), mpi::MessageError, "shape [7], but the field [8]");
}

TEST_F(Grids, KeepTheHaloThatTheProgramFillsWhereTheyEnd) {
  const mpi::Grid grid(world, {2 * size}, {.device = device});
  auto u = grid.zeros<int>({2}), v = grid.zeros<int>({2});
  auto unsent = grid.zeros<int>();
  u.write_with_halo() = 7;
  u.write() = 1;
  grid.apply(shift, v, u, unsent);
  EXPECT_TRUE(holds(v.read(), {rank == 0 ? 7 : 1, 1, 1, rank == size - 1 ? 7 : 1}));
}

TEST_F(Grids, OfIndexListsOverlapThroughParts) {
  // Row 0 is a ghost of the previous rank's row 4.
  const mpi::Exchange exchange(world, {{next, {4}, {}}, {previous, {}, {0}}}, device);
  auto u = counting({5, 2}, device), v = zeros<int>({5, 2}, device);
  add(u, 100 * rank);
  const Promise<> gate;
  auto [own, ghost] = u.parts<2>();
  after(gate.future(), ghost);
  exchange(own, ghost);
  take_left(Range{3}, v, own, 2);
  EXPECT_TRUE(holds(v.select(0, 4), count_up(2, 100 * rank + 6)));
  gate.set_value();
  take_left(Range{1}, v, u, 1);
  EXPECT_TRUE(holds(v.select(0, 1), count_up(2, 100 * previous + 8)));

  EXPECT_THROW_NAMING(exchange(u.slice(0, 4), u), ShapeError, "index 4 is outside");
  EXPECT_THROW_NAMING(mpi::Exchange(world, {{rank, {}, {1, 1}}}, device), ShapeError, "received twice");
  if (size > 1) {
    const std::vector<mpi::Neighbour> one_sided(rank == size - 1 ? 1 : 0, {0, {}, {1}});
    EXPECT_THROW_NAMING(mpi::Exchange(world, one_sided, device), ShapeError, "ranks 0 and " + std::to_string(size - 1));
  }
  mpi::Exchange(world, {{next, {}, {}}, {previous, {}, {0}}}, device)(u, v);
  EXPECT_THROW_NAMING(v.to_vector(), mpi::MessageError, "takes 2 int32", "sends 0 int32");
}

}  // namespace
}  // namespace rill::test
