#include <rill/sim.hpp>
#include <string>

#include "conformance/common.hpp"

namespace rill::test {
namespace {

void spoil(View<int> /*view*/) { throw Mishap("spoilt"); }

RILL_DEVICE_SUITE(Failures);

TEST_P(Failures, AreRethrownAsTheyAreByEveryRead) {
  auto a = zeros<int>({1}, device());
  const auto future = on_host(spoil, a);
  future.wait();
  EXPECT_TRUE(future.ready());
  EXPECT_THROW_NAMING(future.get(), Mishap, "spoilt");
  EXPECT_THROW_NAMING(a.to_vector(), Mishap, "spoilt");
  EXPECT_THROW_NAMING(a.item(), Mishap, "spoilt");
  EXPECT_THROW_NAMING(a.host_read(), Mishap, "spoilt");
  EXPECT_THROW_NAMING(a.ready().get(), Mishap, "spoilt");
}

TEST_P(Failures, MarkOnlyTheRegionThatWasWritten) {
  auto a = counting({3, 2}, device());
  const auto input = counting({2}, device());
  on_host([](View<int>, View<const int>) { throw Mishap("spoilt"); }, a.select(1, 0), input);
  add(a.select(1, 1), 10);
  EXPECT_TRUE(holds(a.select(1, 1), {11, 13, 15}));
  EXPECT_TRUE(holds(input, {0, 1}));
  EXPECT_THROW_NAMING(a.select(0, 2).to_vector(), Mishap, "spoilt");
}

TEST_P(Failures, SpreadToAllThatIsComputedFromThemWhileOtherWorkGoesOn) {
  auto a = zeros<int>({2}, device());
  auto derived = zeros<int>({2}, device());
  auto other = counting({2}, device());
  bool ran = false;
  on_host(spoil, a);
  combine(derived, a, other);
  const auto far = derived.to(other_device());
  const auto reader = on_host([&](View<const int>) { ran = true; }, derived);
  add(other, 1);
  EXPECT_EQ(on_host([](View<const int> view) { return view[1]; }, other).get(), 2);
  EXPECT_THROW_NAMING(far.to_vector(), Mishap, "spoilt");
  EXPECT_THROW_NAMING(reader.get(), Mishap, "spoilt");
  EXPECT_FALSE(ran);
}

TEST_P(Failures, AreClearedByEveryKindOfOverwrite) {
  auto a = zeros<int>({2}, device());
  const auto spoilt = [&]() -> Array<int>& {
    EXPECT_THROW_NAMING(on_host(spoil, a).get(), Mishap, "spoilt");
    return a;
  };
  spoilt().fill(1);
  EXPECT_TRUE(holds_only(a, 1));
  spoilt().copy_from(Ints{2, 2});
  EXPECT_TRUE(holds_only(a, 2));
  spoilt() = full<int>({2}, 3, device());
  EXPECT_TRUE(holds_only(a, 3));
  combine(spoilt(), 0, 4);
  EXPECT_TRUE(holds_only(a, 4));
  on_host([](OutView<int> view) { view[0] = view[1] = 5; }, spoilt());
  EXPECT_TRUE(holds_only(a, 5));
}

TEST_P(Failures, AreClearedByAStridedOrTransposedOverwriteThatHasAllTheirElements) {
  auto a = zeros<int>({3, 4}, device());
  const auto spoil_rows = [](View<int, 2>) { throw Mishap("spoilt"); };
  EXPECT_THROW_NAMING(on_host(spoil_rows, a.slice(1, 3).slice_axis(1, 0, 4, 2)).get(), Mishap, "spoilt");
  a.slice_axis(1, 0, 2).fill(1);
  EXPECT_THROW_NAMING(a.to_vector(), Mishap, "spoilt");
  a.slice_axis(1, 0, 3).fill(0);
  EXPECT_TRUE(holds_only(a, 0));

  EXPECT_THROW_NAMING(on_host(spoil_rows, a).get(), Mishap, "spoilt");
  a.transpose() = ones<int>({4, 3}, device());
  EXPECT_TRUE(holds_only(a, 1));
}

TEST_P(Failures, OfAnArrayThatNeverLeftTheHostAreClearedByATransposedOverwrite) {
  auto a = array(std::vector<int>(12), {3, 4}, device());
  EXPECT_THROW_NAMING(on_host([](View<int, 2>) { throw Mishap("spoilt"); }, a).get(), Mishap, "spoilt");
  const auto set_all = [](OutView<int, 2> all) {
    for (int at = 0; at < 12; ++at) all(at / 3, at % 3) = 7;
  };
  on_host(set_all, a.transpose());
  EXPECT_TRUE(holds_only(a, 7));
}

TEST_P(Failures, SpreadToAllOfACopyWhereverTheArrayIs) {
  auto a = array(Ints(6), device());
  on_host([](View<int>) {}, a);
  on_host(spoil, a.slice(0, 2));
  const Array<int> b = a;
  EXPECT_THROW_NAMING(b.slice(4, 6).to_vector(), Mishap, "spoilt");
  EXPECT_TRUE(holds_only(a.slice(4, 6), 0));
}

TEST_P(Failures, OutlastUpdatesAndPartialOverwrites) {
  auto a = zeros<int>({6}, device());
  on_host(spoil, a.slice(0, 4));
  add(a.slice(0, 4), 1);
  a.slice(0, 2) = 7;
  EXPECT_THROW_NAMING(a.slice(2, 4).to_vector(), Mishap, "spoilt");
  a.slice(0, 5) = 8;
  EXPECT_TRUE(holds(a, {8, 8, 8, 8, 8, 0}));
}

TEST_P(Failures, ThatNobodyReadAreThrownBySyncOldestFirstAndOnce) {
  auto a = zeros<int>({1}, device());
  auto b = zeros<int>({1}, device());
  const auto fail = [](View<int>, const char* message) { throw Mishap(message); };
  on_host(fail, a, "first");
  on_host(fail, b, "second");
  add(a, 1);
  EXPECT_TRUE(holds_only(ones<int>({1}, device()), 1));
  EXPECT_THROW_NAMING(rill::sync(), Mishap, "first");
  EXPECT_THROW_NAMING(rill::sync(), Mishap, "second");
  EXPECT_EQ(take_unread_failures(), "");
  EXPECT_THROW_NAMING(a.item(), Mishap, "first");
}

TEST_P(Failures, WithNoArrayAndADroppedFutureAreThrownByTheNextWait) {
  const auto a = counting({2}, device());
  {
    const auto checkpoint = on_host([](View<const int>) { throw Mishap("disk full"); }, a);
    checkpoint.wait();
    EXPECT_TRUE(holds(a, {0, 1}));
  }
  EXPECT_THROW_NAMING(a.to_vector(), Mishap, "disk full");
  EXPECT_TRUE(holds(a, {0, 1}));
}

TEST_P(Failures, OfACompilerGiveItsMessageWithTheUsersFileAndLine) {
  auto a = zeros<int>({1}, device());
  auto other = zeros<int>({1}, device());
  const std::string call = "failure_test.cpp:" + std::to_string(__LINE__ + 1);
  refused(a);
  add(other, 1);
  EXPECT_EQ(other.item(), 1);
  EXPECT_THROW_NAMING(a.item(), CompileError, "refused", "host_only", call, std::to_string(line_of_refused));
  a.fill(2);
  EXPECT_EQ(a.item(), 2);
}

TEST_P(Failures, AnArrayThatCouldNeverFitIsRefusedAndTaintsNothing) {
  auto a = counting({2}, device());
  add(a, 1);
  EXPECT_THROW_NAMING(zeros<int>({std::int64_t{1} << 50}, device()), OutOfMemory, device().name());
  add(a, ones<int>({2}, device()));
  EXPECT_TRUE(holds(a, {2, 3}));
}

/// Has a device of its own, so that no pool has a block to spare and no other test meets the damage.
class InjectedFailures : public ::testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(take_unread_failures(), ""); }
  Device device() const { return device_; }

 private:
  static int next_number() {
    static int number = 3;
    return number++;
  }

  Device device_{"sim:" + std::to_string(next_number())};
};

constexpr std::uint64_t always = 1'000'000;

TEST_F(InjectedFailures, ACaughtAllocationFailureDoesNotTaintLaterCalls) {
  auto old = counting({4}, device());
  add(old, 1);
  rill::sync();
  sim::fail_allocations(device(), always);
  EXPECT_THROW_NAMING(ones<int>({1 << 22}, device()).to_vector(), OutOfMemory, device().name());
  sim::fail_allocations(device(), 0);
  add(old, 1);
  EXPECT_TRUE(holds(old, count_up(4, 2)));
  EXPECT_TRUE(holds_only(ones<int>({1 << 22}, device()).slice(0, 9), 1));
}

TEST_F(InjectedFailures, ARefusedLaunchMarksItsResultsAlone) {
  auto a = zeros<int>({2}, device());
  auto derived = zeros<int>({2}, device());
  auto other = zeros<int>({2}, device());
  rill::sync();
  sim::fail_launches(device(), 1);
  add(a, 1);
  a.ready().wait();
  add(derived, a);
  add(other, 3);
  EXPECT_TRUE(holds_only(other, 3));
  EXPECT_THROW_NAMING(derived.to_vector(), Error, "add", "failure_test.cpp");
  a.fill(4);
  EXPECT_TRUE(holds_only(a, 4));
}

TEST_F(InjectedFailures, ARefusedLaunchInABakedLoopNeverGivesAWrongResult) {
  auto a = empty<int>({2}, device());
  int refusals = 0;
  for (int pass = 0; pass < 40; ++pass) {
    sim::fail_launches(device(), pass % 8 == 6 ? always : 0);
    a.fill(pass);
    for (int i = 0; i < 12; ++i) add(a, 1);
    try {
      EXPECT_TRUE(holds_only(a, pass + 12));
    } catch (const Error&) {
      ++refusals;
      take_unread_failures();
    }
  }
  EXPECT_EQ(refusals, 5);
}

TEST_F(InjectedFailures, AFaultFailsThePendingFuturesOfThatDeviceAlone) {
  auto a = zeros<int>({2}, device());
  auto elsewhere = zeros<int>({2}, Device("sim"));
  Gate gate;
  gate.hold(a);
  add(a, 1);
  add(elsewhere, 1);
  const auto pending = a.ready();
  sim::fault(device());
  gate.open();
  ASSERT_TRUE(becomes_ready(pending));
  EXPECT_THROW_NAMING(pending.get(), DeviceError, device().name());
  EXPECT_THROW_NAMING(ones<int>({2}, device()).to_vector(), DeviceError, device().name());
  take_unread_failures();
  EXPECT_TRUE(holds_only(elsewhere, 1));
}

}  // namespace
}  // namespace rill::test
