#include <latch>
#include <optional>
#include <rill/sim.hpp>

#include "conformance/common.hpp"
#include "support/child.hpp"
#include "support/memory_limit.hpp"
#include "support/threads.hpp"

namespace rill::test {
namespace {

RILL_DEVICE_SUITE(Transfers);

TEST_P(Transfers, OfEverySizeKeepTheElementsAndAreOverAtTheCall) {
  for (const int size : {1, 2049, 32'767, 32'769, 300'001, 3'000'017}) {
    Ints values = count_up(size);
    auto a = array(values, device());
    std::ranges::fill(values, 7);
    add(a, 1);
    EXPECT_EQ(a.to_vector(), count_up(size, 1));
    a.copy_from(values);
    std::ranges::fill(values, 0);
    a.copy_to(values);
    EXPECT_EQ(values, Ints(size, 7));
  }
}

TEST_P(Transfers, OfAStridedSliceAreAFewOperationsAndLeaveTheGaps) {
  constexpr int rows = 100'000;
  auto a = zeros<int>({rows, 3}, device());
  sync();
  const auto before = device().statistics().ops;
  a.select(1, 1).copy_from(count_up(rows));
  EXPECT_EQ(a.select(1, 1).to_vector(), count_up(rows));
  EXPECT_LE(device().statistics().ops - before, 2U);
  EXPECT_TRUE(holds_only(a.slice_axis(1, 0, 3, 2), 0));
}

TEST_P(Transfers, OfManyValuesDoNotWaitForAnArrayThatIsHeldBack) {
  auto a = zeros<int>({300'001}, device());
  Gate gate;
  gate.hold(a);
  a.copy_from(count_up(300'001));
  gate.open();
  EXPECT_TRUE(holds(a, count_up(300'001)));
}

TEST_P(Transfers, TakePinnedVectors) {
  const Ints values = count_up(300'001);
  PinnedVector<int> pinned(values.begin(), values.end(), device());
  auto a = array(pinned, device());
  add(a, 1);
  a.download(pinned).get();
  EXPECT_TRUE(std::ranges::equal(pinned, count_up(300'001, 1)));
  EXPECT_THROW_NAMING(PinnedAllocator<double>(device()).allocate(std::size_t{1} << 62), OutOfMemory, "overflow");
}

TEST_P(Transfers, StayWithinTheBoundOnPinnedMemory) {
  if (device().kind() == "cpu") GTEST_SKIP() << "the CPU pins nothing";
  if (!runs_with({"RILL_PINNED_LIMIT=1M"})) return;
  EXPECT_THROW_NAMING(PinnedVector<char>(2 << 20, 'x', device()), OutOfMemory, "RILL_PINNED_LIMIT", "2097152",
                      "1048576");
  Ints values = count_up(3'000'017);
  auto a = array(values, device());
  borrow(values, device()) += a;
  EXPECT_EQ(values, (a * 2).to_vector());
  EXPECT_THROW_NAMING(a.host_write(), OutOfMemory, "RILL_PINNED_LIMIT");
  EXPECT_EQ(a.slice(5, 6).item(), 5);
  EXPECT_LE(device().memory().pinned, 1U << 20);

  const PinnedVector<char> nearly_all(1000 << 10, 'x', device());
  a.copy_to(values);
  EXPECT_EQ(values.back(), 3'000'016);
  const auto allocate = [this] { return PinnedVector<char>(100 << 10, 'x', device()).size(); };
  EXPECT_THROW_NAMING(on_host(allocate).get(), OutOfMemory, "RILL_PINNED_LIMIT");
}

TEST_P(Transfers, GoBetweenAnyTwoDevicesInOrder) {
  for (const Device far : {other_device(), Device("sim:2")}) {
    for (const int size : {6, 200'000}) {
      auto here = counting({size}, device());
      auto there = zeros<int>({size}, far);
      for (int step = 0; step < 3; ++step) {
        there = here;
        add(there, 1);
        here.slice(0, size, 2) = there.slice(0, size, 2);
        here.slice(1, size, 2) = there.slice(1, size, 2).to(device());
      }
      EXPECT_TRUE(holds(here, count_up(size, 3)));
    }
  }
}

TEST_P(Transfers, LetTwoDevicesWorkOnPartsOfOneProblemAtOnce) {
  constexpr int half = 200'000;
  Ints values = count_up(2 * half);
  auto here = borrow(std::span(values).first(half), device());
  auto there = borrow(std::span(values).last(half), other_device());
  Gate gate;
  gate.hold(here);
  add(here, 1);
  add(there, 1);
  there.finish();
  EXPECT_EQ(values.back(), 2 * half);
  gate.open();
  here.finish();
  EXPECT_EQ(values, count_up(2 * half, 1));
}

TEST(FullDevices, RunMapsInTilesAndKeepLargerArraysOnTheHost) {
  constexpr int size = 1 << 20;  // 4 MiB
  const Device device("sim:1");
  sim::set_capacity(device, 10 << 20);
  const auto a = array(count_up(size), device);
  const auto b = array(count_up(size, 1), device);
  const Array<int> c = b - a;
  EXPECT_EQ(c.to_vector(), Ints(size, 1));
  EXPECT_GT(device.statistics().tiled_ops, 0U);

  device.trim();
  auto large = array(count_up(4 * size), device);
  large += 1;
  EXPECT_EQ(large.to_vector(), count_up(4 * size, 1));
  device.trim();
  EXPECT_EQ(sum(ones<int>({4 * size}, device)).item(), 4 * size);

  add_indices(Range{size}, large, a, 0);
  EXPECT_THROW(large.ready().get(), OutOfMemory);
  EXPECT_EQ(a.to_vector(), count_up(size));
  sim::set_capacity(device, ~std::uint64_t{0});
  device.trim();
}

TEST(PinnedMemory, OfAllDevicesTogetherIsBoundedByHalfOfTheHosts) {
  const Device device("sim:7");
  const std::uint64_t share_bytes = device.info().memory_bytes / 2 / 8;
  EXPECT_THROW_NAMING(PinnedAllocator<char>(device).allocate(share_bytes + 1), OutOfMemory,
                      std::to_string(share_bytes));
}

class Eviction : public DeviceTest {
 protected:
  static constexpr int size = 1 << 18;  // 1 MiB

  void SetUp() override {
    DeviceTest::SetUp();
    if (!IsSkipped()) limit_.emplace(device(), 4 << 20);
  }

  void TearDown() override {
    DeviceTest::TearDown();
    limit_.reset();
  }

  Array<int> resident(int value) {
    auto result = full<int>({size}, value, device());
    result.ready().get();
    return result;
  }

  /// How many evictions it takes to have the array on the device.
  std::uint64_t evictions_for(Array<int>& a) {
    const auto before = device().memory().evictions;
    add_indices(Range{size}, a, a, 0);
    sync();
    return device().memory().evictions - before;
  }

 private:
  std::optional<MemoryLimit> limit_;
};
INSTANTIATE_TEST_SUITE_P(On, Eviction, ::testing::Values("sim", "cuda:0", "opencl:0"), DeviceTest::instance_name);

TEST_P(Eviction, TakesTheLeastRecentlyUsedAndLosesNothing) {
  auto a = resident(1), b = resident(2), c = resident(3), d = resident(4);
  EXPECT_EQ(evictions_for(a), 0U);
  auto e = resident(5);
  EXPECT_EQ(device().memory().on_host, 1U << 20);
  for (auto* kept : {&c, &d, &a, &e}) EXPECT_EQ(evictions_for(*kept), 0U);
  EXPECT_EQ(evictions_for(b), 1U);
  int value = 0;
  for (auto* one : {&a, &b, &c, &d, &e}) EXPECT_TRUE(holds_only(*one, ++value));
  EXPECT_LE(device().memory().used, 4U << 20);
}

TEST_P(Eviction, LeavesBakedGraphsRight) {
  auto a = zeros<int>({64}, device()), b = zeros<int>({64}, device());
  int expected = 0;
  for (int round = 0; round < 3; ++round) {
    const auto before = device().statistics().replayed_ops;
    for (int pass = 0; pass < (bakes() ? 10'000 : 3) && device().statistics().replayed_ops == before; ++pass) {
      add_indices(Range{64}, b, a, 1);
      add_indices(Range{64}, a, b, 0);
      sync();
      ++expected;
    }
    EXPECT_EQ(device().statistics().replayed_ops > before, bakes());
    const auto evictions = device().memory().evictions;
    const std::array crowd{resident(0), resident(0), resident(0), resident(0)};
    EXPECT_GE(device().memory().evictions, evictions + 2);
  }
  EXPECT_EQ(a.slice(1, 2).item(), expected);
}

TEST_P(Eviction, NeverMovesMemoryWhoseAddressIsOut) {
  if (device().kind() == "opencl") GTEST_SKIP() << "OpenCL has no addresses";
  auto a = resident(1), b = resident(2);
  const int* address = address_of(a);
  const int* lent_before = nullptr;
  {
    const auto lent = lend(b);
    lent_before = lent.data();
    const std::array crowd{resident(3), resident(4), resident(5), resident(6)};
  }
  EXPECT_EQ(address_of(a), address);
  EXPECT_EQ(address_of(b), lent_before);
  EXPECT_TRUE(holds_only(a, 1));
}

TEST_P(Eviction, IsUndoneByAPrefetch) {
  auto a = resident(1);
  const std::array crowd{resident(2), resident(3), resident(4), resident(5)};
  a.prefetch();
  sync();
  EXPECT_EQ(evictions_for(a), 0U);
  EXPECT_THROW_NAMING(empty<int>({5 * size}, device()).prefetch(), OutOfMemory, "5242880");
}

TEST_P(Eviction, CannotHelpOneCallThatDoesNotFitWhichIsRefusedAtOnce) {
  auto a = full<int>({3 * size}, 1, device()), b = full<int>({3 * size}, 2, device());
  EXPECT_THROW_NAMING(add_indices(Range{1}, a, b, 0), OutOfMemory, "6291456 bytes", "arrays use", "4194304 allowed",
                      "memory_test.cpp");
  add_indices(Range{1}, a, a, 0);
  add(a, b);
  EXPECT_TRUE(holds_only(a, 3));
  EXPECT_TRUE(holds_only(b, 2));
}

TEST_P(Eviction, ThatFailsAWriteMidwayLeavesNoMixOfOldAndNew) {
  if (device().kind() != "sim") GTEST_SKIP() << "only sim fails allocations on demand";
  const Ints values(2 * size, 2);
  int marked = 0;
  for (int after = 0; after < 8; ++after) {
    auto a = full<int>({2 * size}, 1, device());
    int expected = 2;
    sim::fail_allocations(device(), 1000, after);
    try {
      a.copy_from(values);
    } catch (const OutOfMemory&) {
      expected = 1;
    }
    sim::fail_allocations(device(), 0);
    try {
      EXPECT_TRUE(holds_only(a, expected)) << after;
    } catch (const OutOfMemory&) {
      ++marked;
    }
    take_unread_failures();
  }
  EXPECT_GT(marked, 0);
}

TEST_P(Eviction, CannotHelpALibraryCallEither) {
  if (device().kind() == "opencl") GTEST_SKIP() << "OpenCL has no library calls";
  auto a = zeros<int>({2 << 20}, device());
  EXPECT_THROW_NAMING(library_call([](ForeignStream, View<int>) {}, a), OutOfMemory, "8388608");
  EXPECT_EQ(sum(a).item(), 0);
}

TEST_P(Eviction, IsUndoneWhileManyCopiesWaitForIt) {
  constexpr int copies = 100, each = 1 << 16;
  const MemoryLimit room(device(), 64 << 20);
  auto a = counting({copies, each}, device());
  static_cast<void>(MemoryLimit(device(), 1 << 20));
  Ints out(a.size());
  std::latch busy(1);
  for (int thread = 0; thread < 64; ++thread) on_host(concurrent([&] { busy.wait(); }));
  for (int row = 0; row < copies; ++row)
    a.select(0, row).download(std::span(out).subspan(std::size_t{each} * row, each));
  a.prefetch();
  busy.count_down();
  sync();
  EXPECT_EQ(out, count_up(a.size()));
}

TEST_P(Eviction, LosesNothingThatTheHostWroteBeforeTheLimitFell) {
  const MemoryLimit room(device(), 64 << 20);
  auto a = zeros<int>({2 << 20}, device());
  a.host_write()[0] = 5;
  const MemoryLimit limit(device(), 4 << 20);
  EXPECT_EQ(sum(a).item(), 5);
}

TEST_P(Eviction, ServesManyThreads) {
  constexpr int threads = 8;
  const std::uint64_t before = device().memory().evictions;
  on_threads(threads, [&](int thread) {
    auto a = resident(thread), b = resident(0);
    for (int step = 0; step < 10; ++step) {
      add(b, a);
      add_indices(Range{size}, a, a, 0);
    }
    EXPECT_TRUE(holds_only(b, 10 * thread));
  });
  // No launch fetches one of its two arrays more than twice, however the others take their room.
  EXPECT_LE(device().memory().evictions - before, threads * 23 * 2 * 2);
}

RILL_DEVICE_SUITE(MemoryFigures);

TEST_P(MemoryFigures, FollowArraysIntoThePoolAndBackToTheSystem) {
  device().trim();
  const MemoryUse before = device().memory();
  {
    const auto a = ones<char>({8 << 20}, device());
    a.ready().get();
    EXPECT_EQ(device().memory().used, before.used + (8 << 20));
  }
  sync();
  EXPECT_EQ(device().memory().used, before.used);
  EXPECT_EQ(device().memory().pooled, 8U << 20);
  EXPECT_GE(device().memory().peak, before.used + (8 << 20));
  device().trim();
  EXPECT_EQ(device().memory().pooled, 0U);
  EXPECT_THROW_NAMING(device().set_memory_limit(0), SettingError, "limit is 0");
}

}  // namespace
}  // namespace rill::test
