#include <atomic>
#include <memory>
#include <thread>

#include "conformance/common.hpp"

namespace rill::test {
namespace {

using namespace std::chrono_literals;

TEST(Continuations, RunOnlyOnceTheValueIsThereAndNeverInsideThen) {
  const Promise<int> promise;
  const auto caller = std::this_thread::get_id();
  const auto doubled = promise.future().then([](int x) { return 2 * x; });
  EXPECT_FALSE(doubled.wait_for(1ms));
  promise.set_value(21);
  EXPECT_EQ(doubled.get(), 42);
  EXPECT_NE(doubled.then([](int) { return std::this_thread::get_id(); }).get(), caller);
}

TEST(Continuations, AreSkippedByAFailureUnlessTheyTakeTheFuture) {
  const Promise<int> promise;
  promise.set_exception(std::make_exception_ptr(Mishap("no value")));
  const auto skipped = promise.future().then([](int) -> int { throw Error("it ran"); });
  EXPECT_THROW_NAMING(skipped.get(), Mishap, "no value");
  const auto recover = [](Future<int> failed) { return throws<Mishap>([&] { failed.get(); }, {"no value"}) ? 1 : 0; };
  EXPECT_EQ(skipped.then(recover).get(), 1);
}

TEST(Continuations, WhoseResultWasDroppedFailTheNextWait) {
  const Promise<> promise;
  promise.set_value();
  promise.future().then([] { throw Mishap("nobody looks"); });
  const auto wait_a_while = [&] {
    for (const auto end = std::chrono::steady_clock::now() + patience; std::chrono::steady_clock::now() < end;)
      promise.future().wait();
  };
  EXPECT_THROW_NAMING(wait_a_while(), Mishap, "nobody looks");
}

TEST(Continuations, TakeAndGiveValuesThatCannotBeCopied) {
  const Promise<> promise;
  auto moved = promise.future().then([owned = std::make_unique<int>(7)]() mutable { return std::move(owned); });
  promise.set_value();
  EXPECT_EQ(*std::get<0>(when_all(std::move(moved), promise.future()).get()), 7);
}

TEST(Continuations, TellTheOtherCopiesThatSuchAValueIsGone) {
  const auto owned = on_host([] { return std::make_unique<int>(7); });
  EXPECT_EQ(*std::get<0>(when_all(on_host([&] { return Future(owned); })).get()), 7);
  EXPECT_THROW_NAMING(owned.get(), Error, "has taken it");
}

TEST(Continuations, AndJoinsKeepAFailureFromOtherWaitsWhileTheyAreHeld) {
  const Promise<> start;
  const auto failing = [&] { return start.future().then([] { throw Mishap("kept"); }); };
  const auto chained = failing().then([] {});
  const auto joined = when_all(failing(), start.future());
  start.set_value();
  for (const Future<>& held : {chained, joined}) EXPECT_NO_THROW(held.wait());
  for (const Future<>& held : {chained, joined}) EXPECT_THROW_NAMING(held.get(), Mishap, "kept");
}

TEST(Continuations, MayWaitThoughTheirSchedulerRunsThemAtOnce) {
  const Promise<> start;
  const auto wait_for_another = [] { return on_host([] { return 4; }).then([](int x) { return x; }).get(); };
  const auto result = start.future().then([](const std::function<void()>& job) { job(); }, wait_for_another);
  start.set_value();
  EXPECT_EQ(result.get(), 4);
}

TEST(Continuations, MayWaitForEachOther) {
  const Promise<> start, second;
  const auto first = start.future().then([&] { second.future().get(); });
  start.future().then([&] { second.set_value(); });
  start.set_value();
  EXPECT_TRUE(becomes_ready(first));
}

Future<int> count_down(const Future<>& ended, int left) {
  return ended.then([ended, left] { return left == 0 ? ended.then([] { return 9; }) : count_down(ended, left - 1); });
}

TEST(Continuations, InALongChainTakeNoStack) {
  const Promise<> promise;
  promise.set_value();
  EXPECT_EQ(count_down(promise.future(), 50'000).get(), 9);
}

TEST(Continuations, FailIfTheirSchedulerDropsThem) {
  const Promise<> promise;
  const auto dropped = promise.future().then([](const std::function<void()>&) {}, [] {});
  promise.set_value();
  EXPECT_THROW_NAMING(dropped.get(), Error, "dropped the job", "future_test.cpp");
}

TEST(Combinators, WhenAllWaitsForAllAndHasTheFirstFailureInItsList) {
  const Promise<int> a, b, c;
  const auto all = when_all(std::vector{a.future(), b.future(), c.future()});
  c.set_exception(std::make_exception_ptr(Mishap("third")));
  b.set_exception(std::make_exception_ptr(Mishap("second")));
  EXPECT_FALSE(all.wait_for(1ms));
  a.set_value(1);
  EXPECT_THROW_NAMING(all.get(), Mishap, "second");
  EXPECT_EQ(when_all(std::vector{a.future(), a.future()}).get(), (Ints{1, 1}));
  EXPECT_EQ(when_all(std::vector<Future<int>>()).get(), Ints());
}

TEST(Combinators, WhenAnyGivesThePlaceOfTheFirstToEnd) {
  const Promise<int> a;
  const Promise<> b;
  const auto first = when_any(a.future(), b.future());
  EXPECT_FALSE(first.ready());
  b.set_value();
  a.set_value(1);
  EXPECT_EQ(first.get(), 1U);
  EXPECT_THROW_NAMING(when_any(std::vector<Future<>>()), Error, "no futures");
}

TEST(Discovery, InTheBackgroundGivesTheDevicesThatFit) {
  EXPECT_EQ(find_devices().get(), devices());
  EXPECT_EQ(find_devices({.kind = "cpu"}).get(), std::vector{Device("cpu")});
  EXPECT_EQ(find_devices({.capability_major = 1}).get(), find_devices({.kind = "cuda"}).get());
  EXPECT_EQ(find_devices({.kind = "sim"}).get().at(0), Device("sim"));
  EXPECT_TRUE(find_devices({.capability_major = 99}).get().empty());
  EXPECT_THROW_NAMING(find_devices({.kind = "gpu"}), DeviceError, "gpu", "cuda");
}

RILL_DEVICE_SUITE(Awaiting);

TEST_P(Awaiting, AFetchSeesTheArrayAsItWasAtTheCall) {
  auto a = counting({2, 3}, device());
  Gate gate;
  gate.hold(a.select(0, 0));
  const auto all = a.fetch();
  const auto column = a.select(1, 1).fetch();
  add(a, 10);
  a = {};
  EXPECT_FALSE(all.wait_for(1ms));
  gate.open();
  EXPECT_EQ(all.get(), count_up(6));
  EXPECT_EQ(column.get(), (Ints{1, 4}));
  EXPECT_EQ(empty<int>({0}, device()).fetch().get(), Ints());
}

TEST_P(Awaiting, UploadsAndDownloadsUseTheProgramsMemoryInTheirTurn) {
  for (const int size : {4, 100'000}) {
    const Ints in = count_up(size);
    Ints out(size);
    auto a = zeros<int>({2 * size}, device());
    const Promise<> filled;
    after(filled.future(), a);
    const auto uploaded = a.slice(0, 2 * size, 2).upload(in);
    add(a, 1);
    const auto downloaded = a.slice(0, 2 * size, 2).download(out);
    EXPECT_FALSE(downloaded.wait_for(1ms));
    filled.set_value();
    when_all(uploaded, downloaded).get();
    EXPECT_EQ(out, count_up(size, 1));
    EXPECT_THROW_NAMING(a.download(out), ShapeError, "download", std::to_string(size));
    EXPECT_THROW_NAMING(a.upload(in), ShapeError, "upload", std::to_string(size));
  }
}

TEST_P(Awaiting, ReadyDoesNotWaitForWhatIsQueuedAfterIt) {
  auto a = counting({2}, device()), b = counting({2}, device());
  Gate gate;
  gate.hold(b);
  add(a, 1);
  const auto ready = a.ready();
  add(a, b);
  EXPECT_TRUE(becomes_ready(ready));
}

TEST_P(Awaiting, WaitersBehindOneBatchEachEndAsTheirOwnArrayDoes) {
  constexpr int count = 40, held = 9, spoilt = 21;
  std::vector<Array<int>> arrays;
  arrays.reserve(count);
  for (int k = 0; k < count; ++k) arrays.push_back(zeros<int>({2}, device()));
  const auto add_and_wait = [&] {
    std::vector<Future<>> futures;
    for (auto& array : arrays) {
      add(array, 1);
      futures.push_back(array.ready());
    }
    return futures;
  };
  for (int round = 0; round < 20; ++round) {
    const auto futures = add_and_wait();
    sync();
    EXPECT_TRUE(std::ranges::all_of(futures, [](const Future<>& future) { return future.ready(); }));
  }

  on_host([](View<int>) { throw Mishap("spoilt"); }, arrays[spoilt]).wait();
  Gate gate;
  gate.hold(arrays[held]);
  const auto futures = add_and_wait();
  for (int k = 0; k < count; ++k) {
    if (k != held && k != spoilt) futures[k].get();
  }
  EXPECT_THROW_NAMING(futures[spoilt].get(), Mishap, "spoilt");
  EXPECT_FALSE(futures[held].ready());
  gate.open();
  futures[held].get();
  EXPECT_TRUE(holds_only(arrays[held], 21));
}

TEST_P(Awaiting, AFutureThatOpsWaitForMarksTheirArrayIfItFails) {
  auto a = counting({2}, device());
  const Promise<> promise;
  after(promise.future(), a);
  add(a, 1);
  const auto values = a.fetch();
  promise.set_exception(std::make_exception_ptr(Mishap("never came")));
  EXPECT_THROW_NAMING(values.get(), Mishap, "never came");
}

TEST_P(Awaiting, AContinuationMayQueueAndReadWork) {
  auto a = counting({2}, device());
  const auto more = [&](const Ints& values) {
    add(a, values[1] + a.slice(1, 2).item());
    return a.fetch();
  };
  EXPECT_EQ(a.fetch().then(more).get(), (Ints{2, 3}));
}

Task<int> add_and_total(Array<int> a, Array<int> b) {
  add(a, b);
  auto [x, y] = co_await when_all(a.fetch(), b.fetch());
  co_return x[1] + y[1];
}

Task<std::thread::id> thread_after(Future<> future, Scheduler scheduler) {
  co_await future.on(scheduler);
  co_return std::this_thread::get_id();
}

Task<> pass_on(Future<> future) { co_await future; }

TEST_P(Awaiting, ACoroutineResumesWithValuesOrFailuresWhereItAsks) {
  EXPECT_EQ(add_and_total(counting({2}, device()), counting({2}, device())).get(), 3);
  RunLoop loop;
  const auto a = counting({2}, device());
  // NOLINTNEXTLINE(cppcoreguidelines-slicing): a Task may be kept as its Future.
  EXPECT_EQ(loop.run(thread_after(on_host([](View<const int>) {}, a), loop.scheduler())), std::this_thread::get_id());
  EXPECT_THROW_NAMING(pass_on(on_host([] { throw Mishap("inside"); })).get(), Mishap, "inside");
}

Task<> hold(std::shared_ptr<int> /*held*/, Future<> future, Scheduler scheduler) { co_await future.on(scheduler); }

TEST(Coroutines, ThatEndOnAnotherThreadDuringTheirCallAreDestroyedOnce) {
  const auto held = std::make_shared<int>();
  for (int turn = 0; turn < 200; ++turn) {
    const Promise<> promise;
    const std::jthread fulfiller([&] { promise.set_value(); });
    // NOLINTNEXTLINE(cppcoreguidelines-slicing): a Task may be kept as its Future.
    const Future<> ended = hold(held, promise.future(), [](std::function<void()> job) { job(); });
    ended.get();
    ASSERT_EQ(held.use_count(), 1);
  }
}

TEST_P(Awaiting, AHostFunctionThatWaitsForLaterWorkThrows) {
  auto a = counting({2}, device());
  const Promise<Future<Ints>> later;
  const auto waiting = on_host([later](View<int>) { later.future().get().get(); }, a);
  later.set_value(when_any(a.fetch().then([](const Ints&) {})).then([&](std::size_t) { return a.fetch(); }));
  EXPECT_THROW_NAMING(waiting.get(), Error, "cannot wait");
  EXPECT_THROW_NAMING(on_host([] { sync(); }).get(), Error, "host function");
  EXPECT_THROW_NAMING(later.future().get().get(), Error, "cannot wait");
}

Task<> write_after(Future<> start, Slice<int> array) {
  co_await start;
  co_await on_host([](View<int>) {}, array);
}

TEST_P(Awaiting, AHostFunctionThrowsTooIfItsFutureOnlyLaterComesToNeedSuchWork) {
  for (const bool by_coroutine : {false, true}) {
    auto a = counting({2}, device());
    const Promise<> start;
    const auto queue = [&] { return on_host([](View<int>) {}, a); };
    const Task<> task = by_coroutine ? write_after(start.future(), a) : Task<>();
    const Future<> later = by_coroutine ? Future<>(task.state()) : start.future().then(queue).then([] {});
    const auto waiting = on_host([later](View<int>) { later.get(); }, a);
    start.set_value();
    EXPECT_THROW_NAMING(waiting.get(), Error, "cannot wait");
    EXPECT_THROW_NAMING(later.get(), Error, "cannot wait");
  }
}

TEST_P(Awaiting, ManyPendingFuturesTakeNoThreads) {
  constexpr int count = RILL_SANITIZED ? 5'000 : 100'000;
  auto a = counting({1}, device());
  a.fetch().then([](const Ints&) {}).get();
  const int threads = thread_count();
  const Promise<> gate;
  after(gate.future(), a);
  std::vector<Future<>> futures;
  std::atomic<int> ran = 0;
  futures.reserve(count);
  for (int k = 0; k < count; ++k)
    futures.push_back(k % 8 == 0 ? a.fetch().then([&](const Ints&) { ++ran; }) : a.ready().then([&] { ++ran; }));
  EXPECT_LE(thread_count(), threads + 1);
  EXPECT_EQ(ran, 0);
  gate.set_value();
  when_all(futures).get();
  EXPECT_EQ(ran, count);
}

}  // namespace
}  // namespace rill::test
