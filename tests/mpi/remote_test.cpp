#include "mpi/ranks_test.hpp"

namespace rill::test {
namespace {

/// Each rank uses the next one's device while it serves the one before.
class RemoteDevices : public RanksTest {
 public:
  void SetUp() override {
    if (size == 1) GTEST_SKIP() << "it takes two";
    const auto found = std::ranges::find(all, "rank" + std::to_string(next) + "/" + device.name(), &Device::name);
    ASSERT_TRUE(found != all.end());
    far = *found;
  }

  const std::vector<Device> all = mpi::all_devices().get();
  Device far = device;
};

TEST_F(RemoteDevices, TakeTheOrdinaryCalls) {
  EXPECT_EQ(std::ranges::count(all, device), 1);
  EXPECT_EQ(far.info().name, device.info().name);
  for (const int count : {3, 5'000'000}) {
    auto a = counting({count}, far);
    add(a, 1);
    on_host([](View<int> view) { view[1] = 0; }, a);
    Array<int> b = (a + a).to(device);
    EXPECT_EQ(sum(a).item(), std::int64_t{count} * (count + 1) / 2 - 2);
    EXPECT_EQ(b.fetch().get().back(), 2 * count);
  }
  const auto program = Program::from_source(
      "@kernel void set(int* x, int n) { for (int i = 0; i < n; ++i; @tile(4, @outer, @inner)) x[i] = i; }",
      {.language = Language::okl}, far);
  auto x = zeros<int>({8}, far);
  program.build<int*, int>("set").get()(x.slice(2, 8), 6);
  EXPECT_TRUE(holds(x.slice(2, 8), count_up(6)));
}

TEST_F(RemoteDevices, ReplayLoopsAndTileWhatDoesNotFit) {
  auto a = zeros<int>({4}, far), b = zeros<int>({4}, far);
  const auto before = far.statistics().replayed_ops;
  int expected = 0;
  for (int step = 0; step < 500 || (step < 1'000'000 && far.statistics().replayed_ops == before); ++step) {
    add(a, step % 7);
    add_indices(Range{4}, b, a, 0);
    expected += step % 7;
  }
  EXPECT_TRUE(holds_only(a, expected));
  EXPECT_GT(far.statistics().replayed_ops, before);

  const std::uint64_t limit = far.memory().limit;
  far.set_memory_limit(1 << 20);
  auto large = counting({1 << 20}, far);
  add(large, 5);
  EXPECT_TRUE(holds(large, count_up(1 << 20, 5)));
  EXPECT_GT(far.statistics().tiled_ops, 0);
  far.set_memory_limit(limit);
}

TEST_F(RemoteDevices, BringTheirFailuresToTheCallersFuture) {
  auto a = zeros<int>({2}, far);
  refused(a);
  EXPECT_THROW_NAMING(a.fetch().get(), CompileError, "on rank " + std::to_string(next), "host_only");
  if (device.kind() != "cpu") return;
  auto b = zeros<int>({2}, far);
  Program::from_source("void stray(int*) { throw 1; }", {}, far).kernel<int*>("stray")({}, b);
  EXPECT_THROW_NAMING(b.fetch().get(), DeviceError, far.name() + " is lost", "threw");
  EXPECT_TRUE(holds(counting({2}, device), {0, 1}));
}

}  // namespace
}  // namespace rill::test
