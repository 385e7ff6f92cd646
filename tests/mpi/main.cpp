#include <gtest/gtest.h>

#include <rill/mpi.hpp>

#include "support/checks.hpp"
#include "support/folder.hpp"

namespace rill::test {
namespace {

TEST(AloneLevel, IsChecked) { EXPECT_THROW_NAMING(mpi::Communicator(), SettingError, "MPI_THREAD_MULTIPLE"); }

TEST(AloneMany, RanksStartOnOneEmptyCache) {
  const Folder own;
  std::string folder = own / "cache";
  MPI_Bcast(folder.data(), static_cast<int>(folder.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
  ::setenv("RILL_CACHE_DIR", folder.c_str(), 1);
  const mpi::Communicator world;
  auto total = full<int>({2}, world.rank() + 1);
  world.all_reduce(total);
  EXPECT_TRUE(holds_only(total, world.size() * (world.size() + 1) / 2));
  EXPECT_FALSE(std::filesystem::is_empty(folder));
  MPI_Barrier(MPI_COMM_WORLD);
}

TEST(AloneEnding, OfARankFailsWhatOthersAwaitOfIt) {
  const mpi::Communicator world;
  auto large = zeros<int>({100'000});
  // MPI_Finalize sees this one out.
  if (world.rank() == 0) return static_cast<void>(world.send(counting({3}, default_device()), 1));
  const auto sent = world.send(large, 0);
  auto small = zeros<int>({3});
  world.receive(small, 0);
  EXPECT_TRUE(holds(small, {0, 1, 2}));
  EXPECT_THROW_NAMING(world.receive(small, 0).get(), mpi::MessageError, "rank 0 has ended without sending");
  EXPECT_THROW_NAMING(sent.get(), mpi::MessageError, "rank 0 has ended without receiving");
  EXPECT_THROW_NAMING(world.all_reduce(large).get(), mpi::MessageError, "rank 1 calls all_reduce by sum on int32",
                      "rank 0 has ended");
}

TEST(AloneLeaving, WithAReceivePendingHoldsUpNoCollective) {
  const mpi::Communicator world;
  if (world.rank() == 0) return static_cast<void>(world.receive(zeros<int>({3}), 1));
  EXPECT_THROW_NAMING(world.all_reduce(zeros<int>({3})).get(), mpi::MessageError, "rank 0 has ended");
  world.send(zeros<int>({3}), 0).get();
}

TEST(AloneLarge, MessagesPassTwoGibibytes) {
  const mpi::Communicator world;
  constexpr std::int64_t count = (std::int64_t{1} << 29) + 1000;
  auto a = empty<int>({count});
  const auto sample = a.slice(999, count, 1 << 20);
  if (world.rank() == 0) copy(counting(sample.shape(), default_device()), sample);
  world.rank() == 0 ? world.send(a, 1) : world.receive(a, 0);
  EXPECT_TRUE(holds(sample, count_up(513)));
  world.all_reduce(a);
  EXPECT_EQ(a.select(0, count - 1).item(), 1024);
}

}  // namespace
}  // namespace rill::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  int level = 0;
  MPI_Init_thread(&argc, &argv,
                  GTEST_FLAG_GET(filter).starts_with("AloneLevel") ? MPI_THREAD_FUNNELED : MPI_THREAD_MULTIPLE, &level);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
