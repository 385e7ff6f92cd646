#include "runtime/pool.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <vector>

#include "backend/sim/sim.hpp"

namespace rill::detail {
namespace {

constexpr std::size_t limit_bytes = 4 << 20;

struct MemoryPool : ::testing::Test {
  /// Queues a copy into the block, which sim runs only when someone waits for it.
  void queue_write(Block& block, const int& value) {
    const Transfer transfer{sizeof(value), reinterpret_cast<std::uintptr_t>(block.address),
                            reinterpret_cast<std::uintptr_t>(&value)};
    lanes.wait(0, block.writes);
    last_write = lanes.run(0, {nullptr, 0, sizeof(transfer)}, reinterpret_cast<const std::byte*>(&transfer));
    block.writes.add(last_write);
  }

  /// Returns the block's address.
  const std::byte* release(std::unique_ptr<Block> block) {
    const std::byte* address = block->address;
    pool.release(std::move(block));
    return address;
  }

  SimBackend backend;
  Lanes lanes{backend, "sim"};
  Pool pool{backend, lanes, Space::device, limit_bytes, "sim"};
  Point last_write{};
};

TEST_F(MemoryPool, BlocksAreAlignedLargeEnoughAndApart) {
  std::vector<std::unique_ptr<Block>> blocks;
  for (std::size_t size_bytes = 1; size_bytes < 200'000; size_bytes += 1 + size_bytes / 8) {
    auto block = pool.acquire(size_bytes);
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(block->address) % block_alignment_bytes, 0U);
    ASSERT_GE(block->size_bytes, size_bytes);
    for (const auto& other : blocks) {
      ASSERT_TRUE(other->address >= block->address + block->size_bytes ||
                  block->address >= other->address + other->size_bytes);
    }
    blocks.push_back(std::move(block));
  }
}

TEST_F(MemoryPool, AnArrayWhoseSizeDriftsFindsItsOldBlock) {
  const std::byte* old = release(pool.acquire(100'000));
  EXPECT_EQ(pool.acquire(101'000)->address, old);
}

TEST_F(MemoryPool, GivesThePreferredBlockIfItIsFree) {
  auto second = pool.acquire(1000);
  const std::byte* first = release(pool.acquire(1000));
  release(std::move(second));
  EXPECT_EQ(pool.acquire(1000, first)->address, first);
}

TEST_F(MemoryPool, AReusedBlockCarriesItsPendingUses) {
  const int value = 7;
  auto block = pool.acquire(1000);
  queue_write(*block, value);
  lanes.mark_all();
  const std::byte* address = release(std::move(block));
  block = pool.acquire(1000);
  ASSERT_EQ(block->address, address);

  // The new owner waits for the block's uses alone, and the old write must not land after its own.
  lanes.synchronize(block->writes);
  std::memset(block->address, 0, sizeof(value));
  lanes.synchronize(lanes.last_marks());
  EXPECT_EQ(*reinterpret_cast<const int*>(block->address), 0);
}

TEST_F(MemoryPool, ACallerThatWouldWaitGetsAnIdleBlock) {
  const int value = 7;
  auto block = pool.acquire(1000);
  queue_write(*block, value);
  const std::byte* busy = release(std::move(block));
  EXPECT_NE(pool.acquire_idle(1000)->address, busy);
}

TEST_F(MemoryPool, ReclaimsFreeBlocksAfterTheirUsesBeforeItRefuses) {
  const int value = 7;
  auto block = pool.acquire(limit_bytes / 2);
  queue_write(*block, value);
  release(std::move(block));
  EXPECT_EQ(pool.acquire(limit_bytes)->size_bytes, limit_bytes);
  EXPECT_TRUE(lanes.reached(last_write));
}

TEST_F(MemoryPool, CanBeFilledToItsLimitWhateverTheSizeClasses) {
  const auto small = pool.acquire(block_alignment_bytes);
  EXPECT_EQ(pool.acquire(limit_bytes - block_alignment_bytes)->size_bytes, limit_bytes - block_alignment_bytes);
}

TEST_F(MemoryPool, ARefusalLosesNoMemory) {
  auto block = pool.acquire(limit_bytes);
  EXPECT_THROW(pool.acquire(1), OutOfMemory);
  release(std::move(block));
  backend.refuse_allocations({.count = 1});
  EXPECT_THROW(pool.acquire(limit_bytes), OutOfMemory);
  EXPECT_EQ(pool.acquire(limit_bytes)->size_bytes, limit_bytes);
}

}  // namespace
}  // namespace rill::detail
