#include <atomic>
#include <future>
#include <memory>
#include <numeric>
#include <thread>

#include "conformance/common.hpp"

namespace rill::test {
namespace {

int total(View<const int> view) { return std::accumulate(view.begin(), view.end(), 0); }

void double_all(View<int> view) {
  for (int& x : view) x *= 2;
}

RILL_DEVICE_SUITE(HostFunctions);

TEST_P(HostFunctions, TakeTheirPlaceAmongKernels) {
  auto a = counting({4}, device());
  add(a, 1);
  on_host(double_all, a.slice(0, 4, 2));
  const auto sum = on_host(total, a);
  add(a, 10);
  EXPECT_TRUE(holds(a, {12, 12, 16, 14}));
  EXPECT_EQ(sum.get(), 14);
}

TEST_P(HostFunctions, CopyTheirOtherArgumentsAtTheCall) {
  struct Target {
    OutView<int, 2> cells;
  };
  auto a = zeros<int>({2, 2}, device());
  auto held = zeros<int>({1}, device());
  Ints values{1, 2};
  Gate gate;
  gate.hold(held);
  const auto write = [](const Target& to, const Ints& from, View<const int>) {
    for (int j = 0; j < 2; ++j) to.cells(0, j) = from[j];
  };
  on_host(write, Target{a.slice(1, 2)}, values, held);
  values = {8, 9};
  gate.open();
  add(a, 10);
  EXPECT_TRUE(holds(a, {10, 10, 11, 12}));
}

TEST_P(HostFunctions, ReturnTheirResultAsOftenAsItIsAskedFor) {
  const auto sum = on_host(total, counting({4}, device()));
  sum.wait();
  EXPECT_TRUE(sum.ready());
  EXPECT_EQ(Future<int>(sum).get(), 6);
  EXPECT_EQ(sum.get(), 6);
  EXPECT_EQ(*on_host([] { return std::make_unique<int>(3); }).get(), 3);
  EXPECT_NE(on_host([] { return std::this_thread::get_id(); }).get(), std::this_thread::get_id());
}

TEST_P(HostFunctions, RunInProgramOrderEvenWhenALaterOneCouldStart) {
  auto held = zeros<int>({1}, device());
  auto free = zeros<int>({1}, device());
  Ints order;
  const auto note = [&](View<const int>, int number) { order.push_back(number); };
  Gate gate;
  gate.hold(held);
  for (int i = 0; i < 20; ++i) on_host(note, i == 0 ? held : free, i);
  EXPECT_TRUE(becomes_ready(on_host(concurrent([](View<const int>) {}), free)));
  gate.open();
  rill::sync();
  EXPECT_EQ(order, count_up(20));
}

TEST_P(HostFunctions, MarkedConcurrentRunBesideEachOther) {
  const auto a = counting({2}, device());
  std::promise<void> arrived[2];
  std::future<void> arrival[] = {arrived[0].get_future(), arrived[1].get_future()};
  const auto meet = concurrent([&](View<const int>, int self) {
    arrived[self].set_value();
    return arrival[1 - self].wait_for(patience) == std::future_status::ready;
  });
  const auto first = on_host(meet, a, 0);
  const auto second = on_host(meet, a, 1);
  EXPECT_TRUE(first.get());
  EXPECT_TRUE(second.get());
}

TEST_P(HostFunctions, MarkedConcurrentStillWaitForTheirArrays) {
  auto a = ones<int>({2}, device());
  for (int i = 0; i < 10; ++i) on_host(concurrent(&double_all), a);
  EXPECT_TRUE(holds_only(a, 1024));
}

TEST_P(HostFunctions, ThatOnlyReadWorkOnASnapshotWhileKernelsGoOn) {
  auto a = counting({4}, device());
  add(a, 1);
  std::promise<void> release;
  const auto checkpoint = [released = release.get_future().share()](View<const int> view) {
    released.wait();
    return total(view);
  };
  const auto saved = on_host(checkpoint, a);
  add(a, 100);
  EXPECT_TRUE(becomes_ready(a.ready()));
  release.set_value();
  EXPECT_TRUE(holds(a, count_up(4, 101)));
  EXPECT_EQ(saved.get(), 10);
}

TEST_P(HostFunctions, MayNotQueueOps) {
  auto a = zeros<int>({1}, device());
  EXPECT_THROW_NAMING(on_host([&] { add(a, 1); }).get(), Error, "host function");
  EXPECT_EQ(a.item(), 0);
}

TEST_P(HostFunctions, StartWithNoWaitOrFlush) {
  auto a = counting({4}, device());
  for (int round = 1; round <= 3; ++round) {
    const auto result = std::make_shared<std::promise<int>>();
    auto arrival = result->get_future();
    add(a, 1);
    on_host([result](View<const int> view) { result->set_value(total(view)); }, a);
    ASSERT_TRUE(arrival.wait_for(patience) == std::future_status::ready);
    EXPECT_EQ(arrival.get(), 6 + 4 * round);
  }
}

RILL_DEVICE_SUITE(OutsideEvents);

TEST_P(OutsideEvents, HoldBackWhatDependsOnThemAndNothingElse) {
  auto message = zeros<int>({2}, device());
  auto derived = ones<int>({2}, device());
  auto independent = counting({2}, device());
  Gate gate;
  const auto received = gate.hold<View<int>>(message, [](const View<int>& view) { view[1] = 40; });
  add(derived, message);
  add(independent, 5);
  ASSERT_TRUE(becomes_ready(independent.ready()));
  EXPECT_EQ(on_host(total, independent).get(), 11);
  EXPECT_FALSE(received.ready());
  EXPECT_FALSE(derived.ready().ready());
  gate.open();
  EXPECT_TRUE(holds(derived, {1, 41}));
}

TEST_P(OutsideEvents, HoldBackAWriteToWhatBlockedWorkReads) {
  auto held = zeros<int>({2}, device());
  auto input = counting({2}, device());
  Gate gate;
  gate.hold(held);
  add(held, input);
  input.fill(9);
  flush();
  gate.open();
  EXPECT_TRUE(holds(held, {0, 1}));
  EXPECT_TRUE(holds(input, {9, 9}));
}

TEST_P(OutsideEvents, LeaveDisjointSlicesFree) {
  auto grid = zeros<int>({3, 3}, device());
  add(grid, 1);
  Gate gate;
  gate.hold<View<int>>(grid.select(1, 1), double_all);
  add(grid.slice_axis(1, 0, 3, 2), 10);
  EXPECT_TRUE(becomes_ready(grid.select(1, 2).ready()));
  EXPECT_FALSE(grid.select(0, 0).ready().ready());
  gate.open();
  EXPECT_TRUE(holds(grid, {11, 2, 11, 11, 2, 11, 11, 2, 11}));
}

TEST_P(OutsideEvents, LeaveOtherPartsFreeButNotTheWholeOrOtherPartitions) {
  auto a = zeros<int>({4}, device());
  auto late = array({0, 3}, device());
  const auto early = array({1, 2}, device());
  const auto [edge, inner] = a.parts<2>();
  Gate gate;
  gate.hold(late);
  add_at(Range{2}, edge, late, 1);
  add_at(Range{2}, inner, early, 2);
  EXPECT_TRUE(becomes_ready(inner.ready()));
  EXPECT_FALSE(a.ready().ready());
  EXPECT_FALSE(a.parts<2>()[1].ready().ready());
  combine(a, a, 0);
  gate.open();
  EXPECT_TRUE(holds(a, {10, 20, 20, 10}));
}

TEST_P(OutsideEvents, MayHaveAnyNumberOfOpsWaitingForThem) {
  constexpr int ops = 20'000;
  auto a = zeros<int>({1}, device());
  Gate gate;
  gate.hold(a);
  for (int i = 0; i < ops; ++i) add(a, 1);
  gate.open();
  EXPECT_EQ(a.item(), ops);
}

TEST_P(OutsideEvents, PassOnTheirValueOrFailure) {
  auto a = zeros<int>({1}, device());
  const Promise<int> good;
  const Promise<> bad;
  const Future<int> value = on_host([&](View<int>) { return good.future(); }, a);
  on_host([future = bad.future()](View<int>) { return future; }, a);
  good.set_value(4);
  EXPECT_EQ(value.get(), 4);
  bad.set_exception(std::make_exception_ptr(Mishap("link down")));
  EXPECT_THROW_NAMING(a.item(), Mishap, "link down");
}

TEST_P(OutsideEvents, ThatAreAbandonedLeaveNobodyWaiting) {
  auto a = zeros<int>({1}, device());
  on_host([](View<int>) { return Promise<>().future(); }, a);
  add(a, 1);
  EXPECT_THROW_NAMING(a.item(), Error, "romise");
}

TEST_P(OutsideEvents, WhosePromiseOnlyTheFunctionHoldsLeaveNobodyWaiting) {
  auto a = zeros<int>({1}, device());
  on_host([promise = Promise<>()](View<int>) { return promise.future(); }, a);
  EXPECT_THROW_NAMING(a.item(), Error, "romise");
}

TEST(Futures, OfNothingThrowAndPromisesAreFulfilledOnce) {
  const Future<int> nothing;
  EXPECT_THROW_NAMING(nothing.ready(), Error, "uture");
  EXPECT_THROW_NAMING(nothing.wait(), Error, "uture");
  EXPECT_THROW_NAMING(nothing.get(), Error, "uture");
  const Promise<int> promise;
  EXPECT_FALSE(promise.future().ready());
  promise.set_value(1);
  EXPECT_THROW_NAMING(promise.set_value(2), Error, "romise");
  EXPECT_EQ(promise.future().get(), 1);
}

}  // namespace
}  // namespace rill::test
