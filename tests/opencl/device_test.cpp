#include <rill/foreign.hpp>
#include <rill/library_call.hpp>

#include "conformance/common.hpp"
#include "runtime/engine.hpp"
#include "support/child.hpp"
#include "support/folder.hpp"

namespace rill::test {
namespace {

RILL_SHARED(struct Weights { int all[1000]; });
RILL_KERNEL(weigh, (std::int64_t i, rill::View<int> out, Weights weights), { out[i] = weights.all[999 - i]; });

RILL_SUITE_ON(OpenclDevice, "opencl:0");

TEST_P(OpenclDevice, IsNotTheDefaultIfItIsAProcessor) {
  const std::vector<Device> all = devices();
  const bool is_processor = std::ranges::find(all, device()) > std::ranges::find(all, Device("cpu"));
  if (!is_processor || std::getenv("RILL_DEVICE") != nullptr) GTEST_SKIP() << "it is a GPU, or RILL_DEVICE is set";
  EXPECT_NE(default_device().kind(), "opencl");
}

TEST_P(OpenclDevice, IsFoundBesideBrokenDrivers) {
  const char* drivers = std::getenv("OCL_ICD_VENDORS");
  if (drivers != nullptr && std::filesystem::exists(std::filesystem::path(drivers) / "broken.icd")) {
    EXPECT_TRUE(holds(counting({3}, device()), {0, 1, 2}));
    return;
  }
  const Folder folder;
  std::filesystem::copy(drivers != nullptr ? drivers : "/etc/OpenCL/vendors", folder / "");
  folder.write("absent.icd", "libabsent.so\n");
  folder.write("broken.icd", (this_program().parent_path() / "../lib" / RILL_BROKEN_ICD).string() + "\n");
  runs_with({"OCL_ICD_VENDORS=" + folder / ""});
}

TEST_P(OpenclDevice, NamesItsLimitForOneAllocation) {
  const auto most_bytes = device().engine().backend().traits().most_block_bytes;
  if (most_bytes >= device().memory().limit) GTEST_SKIP() << "one allocation may take all the memory";
  auto kept = counting({3}, device());
  EXPECT_THROW_NAMING(zeros<std::uint8_t>({most_bytes + 1}, device()).ready().get(), OutOfMemory, "one allocation",
                      std::to_string(most_bytes));
  EXPECT_TRUE(holds(kept, {0, 1, 2}));
}

TEST_P(OpenclDevice, TakesArgumentsBeyondItsLimitForParameters) {
  Weights weights{};
  std::ranges::copy(count_up(1000), weights.all);
  auto out = zeros<int>({2}, device());
  weigh(Range{2}, out, weights);
  EXPECT_TRUE(holds(out, {999, 998}));
}

TEST_P(OpenclDevice, PlansALoopOnlyOnce) {
  auto a = zeros<int>({4}, device()), b = zeros<int>({4}, device());
  const auto pass = [&](int amount) {
    add(b, amount);
    add_indices(Range{4}, a, b, 0);
    sync();
  };
  for (int step = 0; step < 5; ++step) pass(0);
  const auto before = device().statistics().plans;
  for (int step = 0; step < 100; ++step) pass(step);
  // The background thread may cut a pass in two.
  EXPECT_LE(device().statistics().plans - before, 4);
  EXPECT_TRUE(holds_only(b, 4950));
}

TEST_P(OpenclDevice, HandsOutNoAddresses) {
  auto a = counting({3}, device());
  int memory = 0;
  EXPECT_THROW_NAMING(address_of(a), DeviceError, "address_of", "no addresses");
  EXPECT_THROW_NAMING(lend(a), DeviceError, "no addresses");
  EXPECT_THROW_NAMING(wrap(&memory, {1}, device()), DeviceError, "no addresses");
  EXPECT_THROW_NAMING(library_call([](ForeignStream, View<int>) {}, a), DeviceError, "no addresses");
  EXPECT_TRUE(holds(a, {0, 1, 2}));
}

}  // namespace
}  // namespace rill::test
