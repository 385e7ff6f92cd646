#include <cmath>

#include "mpi/ranks_test.hpp"

namespace rill::test {
namespace {

using Messages = RanksTest;

TEST_F(Messages, GoRoundARingAtAnySizeAndStride) {
  for (const int columns : {0, 1, 900, 100'000}) {
    auto out = counting({2, columns}, device), in = zeros<int>({columns, 3}, device);
    add(out, rank);
    world.send(out.select(0, 1), next);
    add(out, 1000);
    world.receive(in.select(1, 2), previous);
    add(in, 1);
    EXPECT_TRUE(holds(in.select(1, 2), count_up(columns, columns + previous + 1)));
    EXPECT_TRUE(holds_only(in.select(1, 1), 1));
  }
}

TEST_F(Messages, ShiftOneArrayRoundARingOnAnyStream) {
  auto a = full<int>({100'000}, rank, device);
  const auto turn = [&] { world.send(a, next), world.receive(a, previous); };
  for (int step = 0; step < size; ++step) turn(), device.stream("messages").run(turn);
  EXPECT_TRUE(holds_only(a, rank));
}

TEST_F(Messages, ThatAreSmallTakeTheirValuesAtTheCall) {
  auto a = full<int>({1024}, rank, device), b = zeros<int>({1024}, device);
  world.send(a, next);
  add(a, 1);
  EXPECT_TRUE(holds_only(a, rank + 1)) << "nobody has received yet";
  MPI_Barrier(MPI_COMM_WORLD);
  world.receive(b, previous);
  EXPECT_TRUE(holds_only(b, previous));
}

TEST_F(Messages, SumSmallIntegersAsTheLanguageDoes) {
  auto bytes = array(std::vector<std::uint8_t>(67, 200), device);
  world.all_reduce(bytes);
  EXPECT_EQ(bytes.to_vector(), std::vector(67, static_cast<std::uint8_t>(200 * size)));
}

TEST_F(Messages, OvertakeEachOtherAndStillMatchInOrder) {
  auto slow = full<int>({2}, 1, device), first = zeros<int>({2}, device), second = zeros<int>({2}, device);
  const Promise<> gate;
  after(gate.future(), slow);
  world.send(slow, next);
  world.send(full<int>({2}, 2, device), next);
  world.receive(first, previous);
  world.receive(second, previous);
  EXPECT_TRUE(holds_only(second, 2));
  gate.set_value();
  EXPECT_TRUE(holds_only(first, 1));
}

TEST_F(Messages, ProgressWhileTheProgramBlocksInItsOwnMpi) {
  auto a = counting({50'000}, device), b = zeros<int>({50'000}, device);
  world.send(a, next);
  const Future<> received = world.receive(b, previous);
  if (rank > 0) received.get();
  int value = rank;
  MPI_Sendrecv_replace(&value, 1, MPI_INT, next, 0, previous, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  EXPECT_EQ(value, previous);
  EXPECT_TRUE(holds(b, count_up(50'000)));
}

TEST_F(Messages, MayBeShorterThanTheirCapacity) {
  auto room = full<int>({8}, -1, device);
  world.send(counting({3}, device), next);
  EXPECT_EQ(world.receive_up_to(room.slice(0, 8, 2), previous).get(), 3);
  EXPECT_TRUE(holds(room, {0, -1, 1, -1, 2, -1, -1, -1}));
}

TEST_F(Messages, ThatDoNotFitNameBothSidesAndLeaveTheOrderWhole) {
  auto a = zeros<int>({4}, device);
  world.send(zeros<int>({100'000}, device), next);
  world.send(zeros<float>({4}, device), next);
  world.send(counting({4}, device), next);
  EXPECT_THROW_NAMING(world.receive_up_to(a, previous).get(), mpi::MessageError, "takes up to 4 int32",
                      "sends 100000 int32", "send (message_test.cpp:");
  world.receive(a, previous);
  EXPECT_THROW_NAMING(a.to_vector(), mpi::MessageError, "rank " + std::to_string(previous) + " sends 4 float32");
  EXPECT_THROW_NAMING(world.send(a, size), ShapeError, "no rank");
  world.receive(a, previous);
  EXPECT_TRUE(holds(a, count_up(4)));
}

TEST_F(Messages, CarryAFailureToTheirReceiver) {
  auto a = zeros<int>({2}, device), b = zeros<int>({2}, device);
  on_host([](View<int>) { throw Mishap("the disk is full"); }, a);
  EXPECT_THROW(world.send(a, next).get(), Mishap);
  world.receive(b, previous);
  add(b, 1);
  EXPECT_THROW_NAMING(b.to_vector(), mpi::MessageError, "rank " + std::to_string(previous) + " could not send",
                      "the disk is full");
  auto c = zeros<int>({2}, device);
  EXPECT_THROW_NAMING(world.all_reduce(rank == 0 ? a : c).get(), std::runtime_error, "the disk is full");
}

TEST_F(Messages, AreCollectiveInProgramOrder) {
  auto sums = full<int>({2, 2}, rank + 1, device), told = full<int>({3}, rank, device);
  auto least = array({rank == size - 1 ? std::nan("") : 1.0, 2.0 + rank}, device);
  auto all = zeros<int>({size, 2}, device);
  const Promise<> gate;
  if (rank == 0) after(gate.future(), sums);
  world.all_reduce(sums.select(1, 0));
  world.all_reduce(least, mpi::Reduce::min);
  world.broadcast(told, size - 1);
  world.gather(full<int>({}, 10 * rank, device), all.select(1, 1), 0);
  gate.set_value();
  EXPECT_TRUE(holds(sums.select(0, 1), {size * (size + 1) / 2, rank + 1}));
  EXPECT_TRUE(std::isnan(least.to_vector()[0]) && least.to_vector()[1] == 2);
  EXPECT_TRUE(holds_only(told, size - 1));
  EXPECT_EQ(all.to_vector().back(), rank == 0 ? 10 * (size - 1) : 0);
}

TEST_F(Messages, InCollectivesThatDifferNameBothSides) {
  if (size == 1) GTEST_SKIP() << "it takes two";
  auto a = zeros<int>({rank == 1 ? 3 : 2}, device), b = zeros<int>({2}, device), c = b;
  EXPECT_THROW_NAMING(world.all_reduce(a).get(), mpi::MessageError, "rank 1 has 3 int32, but rank 0 has 2");
  EXPECT_THROW_NAMING(world.broadcast(b, rank == 1 ? 1 : 0).get(), mpi::MessageError, "rank 1 calls broadcast from 1",
                      "rank 0 calls broadcast from 0");
  EXPECT_THROW_NAMING(world.gather(c, empty<int>({1}, device), 0).get(), Error, "the target has 1 elements");
}

TEST_F(Messages, AreRecordedIntoGraphs) {
  auto a = full<int>({2}, rank, device);
  const Graph turn = device.record([&] {
    world.send(a, next);
    world.receive(a, previous);
    add(a, 100);
  });
  for (int step = 0; step < size; ++step) turn.launch();
  EXPECT_TRUE(holds_only(a, rank + 100 * size));
}

TEST_F(Messages, ServeACommunicatorUntilItIsFreed) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  const mpi::Communicator some(half);
  auto count = full<int>({}, 1, device);
  some.all_reduce(count);
  MPI_Comm_free(&half);
  EXPECT_EQ(count.item(), (size + 1 - rank % 2) / 2);
  EXPECT_THROW_NAMING(some.all_reduce(count), Error, "freed");
}

}  // namespace
}  // namespace rill::test
