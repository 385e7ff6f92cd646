#pragma once

#include <rill/mpi.hpp>

#include "conformance/common.hpp"

namespace rill::test {

class RanksTest : public ::testing::Test {
 public:
  void TearDown() override { EXPECT_EQ(take_unread_failures(), ""); }

  const mpi::Communicator world;
  const int rank = world.rank();
  const int size = world.size();
  const int next = (rank + 1) % size;
  const int previous = (rank + size - 1) % size;
  const Device device = default_device();
};

}  // namespace rill::test
