#include <algorithm>
#include <rill/sim.hpp>

#include "conformance/common.hpp"

namespace rill::test {
namespace {

RILL_DEVICE_SUITE(Devices);

TEST_P(Devices, DescribeThemselves) {
  const DeviceInfo& info = device().info();
  EXPECT_FALSE(info.name.empty());
  EXPECT_GT(info.memory_bytes, 0U);
  EXPECT_GT(info.processors, 0);
  EXPECT_EQ(info.capability_major > 0, device().kind() == "cuda");
  EXPECT_TRUE(GetParam().starts_with(device().kind()));
}

TEST_P(Devices, AreFoundByNameOrKindAndListedUnlessSimulated) {
  EXPECT_TRUE(Device(device().name()) == device());
  EXPECT_TRUE(Device(device().kind()) == device());
  EXPECT_FALSE(device() == other_device());
  EXPECT_EQ(std::ranges::count(devices(), device()), device().kind() == "sim" ? 0 : 1);
}

TEST_P(Devices, CountTheirOps) {
  auto a = counting({4}, device());
  rill::sync();
  const Statistics before = device().statistics();
  for (int i = 0; i < 3; ++i) add(a, 1);
  rill::sync();
  EXPECT_GE(device().statistics().ops, before.ops + 3);
  EXPECT_GT(device().statistics().launches, before.launches);
  EXPECT_GT(device().statistics().kernels, 0U);
}

TEST_P(Devices, ExchangeArraysAndSlices) {
  auto here = counting({6}, device());
  add(here, 10);
  auto there = here.to(other_device());
  EXPECT_TRUE(here.device() == device() && there.device() == other_device());
  add(there, 10);
  copy(there.slice(1, 6, 2), here.slice(0, 3));
  add(here, 100);
  EXPECT_TRUE(holds(here, {121, 123, 125, 113, 114, 115}));
  EXPECT_TRUE(holds(there, count_up(6, 20)));
}

TEST(Discovery, ListsTheCpuAfterTheGpusAndFactoriesUseTheDefault) {
  const std::vector<Device> all = devices();
  const auto cpu = std::ranges::find(all, Device("cpu"));
  ASSERT_TRUE(cpu != all.end());
  EXPECT_TRUE(std::all_of(cpu + 1, all.end(), [](Device later) { return later.kind() == "opencl"; }));
  EXPECT_TRUE(zeros<int>({1}).device() == default_device());
}

TEST(Discovery, NeverReplacesAMissingDevice) {
  for (const char* name : {"cuda:99", "abacus", "cuda:x", "sim:-1", "cpu:7"}) {
    EXPECT_THROW_NAMING(Device(name), DeviceError, name);
  }
  EXPECT_THROW_NAMING(Device(""), DeviceError, "cpu");
}

TEST(Discovery, SimControlsRefuseOtherDevices) {
  const Device cpu("cpu");
  EXPECT_THROW_NAMING(sim::seed(cpu, 1), DeviceError, "cpu");
  EXPECT_THROW_NAMING(sim::fail_allocations(cpu, 1), DeviceError, "cpu");
  EXPECT_THROW_NAMING(sim::fail_launches(cpu, 1), DeviceError, "cpu");
  EXPECT_THROW_NAMING(sim::fault(cpu), DeviceError, "cpu");
}

}  // namespace
}  // namespace rill::test
