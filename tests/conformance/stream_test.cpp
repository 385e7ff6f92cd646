#include <thread>

#include "conformance/common.hpp"
#include "conformance/peer.hpp"
#include "support/child.hpp"

namespace rill::test {
namespace {

RILL_DEVICE_SUITE(Streams);

bool stays_pending(const Future<>& future) { return !future.wait_for(std::chrono::milliseconds(20)); }

TEST_P(Streams, AreFoundByNameAndIndex) {
  const auto made = device().streams("role", 3, Priority::high);
  EXPECT_EQ(device().stream("role"), made[0]);
  EXPECT_EQ(device().find_stream("role", 2), made[2]);
  EXPECT_NE(made[1], made[2]);
  EXPECT_EQ(made[2].name(), "role");
  EXPECT_EQ(made[2].index(), 2);
  EXPECT_EQ(made[2].priority(), Priority::high);
  EXPECT_EQ(made[2].device(), device());
  EXPECT_THROW_NAMING(device().find_stream("roll"), Error, "'roll'", "'role' 0 to 2", "stream_test.cpp");
  EXPECT_THROW_NAMING(device().find_stream("role", 3), Error, "'role' 3");
  EXPECT_THROW_NAMING(device().stream("role", Priority::normal), Error, "high", "normal");
  EXPECT_THROW_NAMING(device().streams("role", 0), Error, "count");
  EXPECT_THROW_NAMING(device().stream(""), Error, "empty");
}

TEST_P(Streams, OrderIndependentOpsAndHoldUpNoOtherStream) {
  const auto streams = device().streams("order", 2);
  auto a = counting({2}, device()), b = counting({2}, device()), c = counting({2}, device());
  Gate gate;
  gate.hold(a);
  add.on(streams[0])(a, 1);
  streams[0].run([&] { b = b + 1; });
  add.on(streams[1])(c, 1);
  streams[1].sync();
  EXPECT_TRUE(holds(c, {1, 2}));
  EXPECT_TRUE(stays_pending(b.ready()));
  EXPECT_TRUE(stays_pending(streams[0].ready()));
  gate.open();
  EXPECT_TRUE(holds(b, {1, 2}));
}

TEST_P(Streams, NeverRemoveADependency) {
  const Stream one = device().stream("one", Priority::highest), two = device().stream("two");
  for (const auto& [size, steps] : {std::pair(8, 300), std::pair(100'000, 40)}) {
    auto a = zeros<int>({size}, device()), b = zeros<int>({size}, device());
    for (int step = 0; step < steps; ++step) {
      add_indices.on(one)(Range{size}, a, b, 0);
      add.on(two)(a, 1);
      two.run([&] { b = a; });
    }
    EXPECT_TRUE(holds_only(b, steps));
  }
}

TEST_P(Streams, WaitForAnEventButNotForWhatCameAfterIt) {
  const auto streams = device().streams("event", 2);
  auto a = counting({2}, device()), b = counting({2}, device()), c = counting({2}, device());
  Gate first, second;
  first.hold(a);
  second.hold(b);
  add.on(streams[0])(a, 1);
  const Event event = streams[0].record();
  add.on(streams[0])(b, 1);
  streams[1].wait(event);
  add.on(streams[1])(c, 1);
  EXPECT_TRUE(stays_pending(c.ready()));
  EXPECT_TRUE(stays_pending(event.ready()));
  first.open();
  EXPECT_TRUE(becomes_ready(c.ready()));
  EXPECT_TRUE(becomes_ready(event.ready()));
}

TEST_P(Streams, WaitForFuturesAndForStreamsOfOtherDevices) {
  const Stream near = device().stream("near"), far = other_device().stream("far");
  const std::vector<Promise<>> promises(40);
  for (const Promise<>& promise : promises) far.wait(promise.future());
  near.wait(far);
  bool ran = false;
  const auto done = near.run([&] { return on_host([&] { ran = true; }); });
  for (std::size_t k = 1; k < promises.size(); ++k) promises[k].set_value();
  EXPECT_TRUE(stays_pending(done));
  promises[0].set_value();
  near.sync();
  EXPECT_TRUE(ran);
}

TEST_P(Streams, GoOnAfterAFailedOpOrFuture) {
  const Stream stream = device().stream("failing");
  auto a = counting({2}, device()), b = counting({2}, device());
  refused.on(stream)(a);
  add.on(stream)(b, 1);
  EXPECT_TRUE(holds(b, {1, 2}));
  EXPECT_THROW_NAMING(a.to_vector(), CompileError, "host_only");
  stream.wait(Promise<>().future());
  add.on(stream)(b, 1);
  EXPECT_THROW_NAMING(b.to_vector(), Error, "promise was dropped");
  EXPECT_TRUE(holds(b, {2, 3}));
}

TEST_P(Streams, RefuseAKernelWhoseArraysAreElsewhere) {
  const Stream stream = other_device().stream("elsewhere");
  auto a = counting({2}, device());
  EXPECT_THROW_NAMING(add.on(stream)(a, 1), DeviceError, "elsewhere", device().name(), other_device().name());
  stream.run([&] { add(a, 1); });
  EXPECT_TRUE(holds(a, {1, 2}));
}

TEST_P(Streams, LetTheirMapsFuse) {
  if (!runs_with({"RILL_FUSION=wait"})) return;
  auto a = counting({1000}, device());
  add(a, 0);
  sync();
  const auto before = device().statistics().launches;
  // A graph's launch has no pause in it, in which the first Ops could go out alone.
  const Graph graph = device().record([&] { device().stream("fusing").run([&] { a = (a + 1) * 2 - a; }); });
  graph.launch().get();
  EXPECT_EQ(device().statistics().launches - before, 1U);
  EXPECT_TRUE(holds(a, count_up(1000, 2)));
}

TEST_P(Streams, TimeWhatLiesBetweenTwoEvents) {
  using namespace std::chrono_literals;
  const Stream stream = device().stream("timed");
  const Event start = stream.record(Timing::on);
  stream.run([] { on_host([] { std::this_thread::sleep_for(20ms); }); });
  const Event stop = stream.record(Timing::on);
  EXPECT_GE(stop.since(start), 19ms);
  EXPECT_LT(stop.since(start), patience);
  EXPECT_THROW_NAMING(stream.record().since(start), Error, "Timing::on");
  EXPECT_THROW_NAMING(other_device().stream("timed").record(Timing::on).since(start), DeviceError, "clocks");
}

TEST_P(Streams, KeepInStepWithAForeignStreamWrappedOrShared) {
  if (device().kind() == "opencl") GTEST_SKIP() << "OpenCL shares no queues";
  const auto peer = Peer::make(device());
  const int* source = peer->upload({5, 6});
  const Stream wrapped = device().wrap(peer->stream()), shared = device().stream("shared");
  for (const auto& [stream, foreign] : {std::pair(wrapped, peer->stream()), std::pair(shared, shared.share())}) {
    int* middle = peer->upload({0, 0});
    int* result = peer->upload({0, 0});
    auto a = wrap(middle, {2}, device(), ForeignStream::none());
    for (int round = 0; round < 3; ++round) {
      Peer::copy_on(device(), foreign, middle, source, 2);
      add.on(stream)(a, round);
      if (device().kind() == "cpu") stream.sync();
      Peer::copy_on(device(), foreign, result, middle, 2);
      stream.sync();
      EXPECT_EQ(peer->download(result, 2), (Ints{5 + round, 6 + round}));
    }
  }
  sync();
}

}  // namespace
}  // namespace rill::test
