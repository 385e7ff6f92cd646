#include <memory>

#include "conformance/common.hpp"
#include "support/child.hpp"
#include "support/threads.hpp"

namespace rill::test {
namespace {

RILL_DEVICE_SUITE(Graphs);

TEST_P(Graphs, RunNothingUntilLaunchedAndThenSeeThePresentElements) {
  auto a = counting({3}, device()), b = zeros<int>({3}, device());
  Ints seen;
  const Graph graph = device().record([&] {
    add(b, a);
    on_host([&](View<int> view, int amount) { seen.push_back(view[2] += amount); }, b, 100);
    add(b.slice(1, 3), b.slice(0, 2));
  });
  EXPECT_TRUE(holds_only(b, 0));
  graph.launch().get();
  EXPECT_EQ(seen, Ints{102});
  a.copy_from(Ints{1, 1, 1});
  graph.launch();
  EXPECT_TRUE(holds(b, {1, 3, 206}));
}

TEST_P(Graphs, KeepTheirArraysAliveAndMakeTheirTemporariesAfresh) {
  Array<int> result;
  auto state = zeros<int>({2}, device());
  const Graph graph = device().record([&] {
    auto start = array({10, 20}, device());
    add(start, 1);
    add(state, 1);
    result = start + state;
  });
  state = {};
  for (int launch = 1; launch <= 5; ++launch) {
    graph.launch();
    EXPECT_TRUE(holds(result, {11 + launch, 21 + launch}));
  }
}

TEST_P(Graphs, AreFusedAndReplayed) {
  if (!runs_with({"RILL_FUSION=wait"})) return;
  auto a = zeros<int>({100}, device());
  const Graph graph = device().record([&] {
    a = (a + 1) * 2 - a - 1;
    add_indices(Range{100}, a, a, 0);
  });
  sync();
  const Statistics before = device().statistics();
  int launches = 0;
  for (; launches < 5 || (bakes() && launches < 10'000 && device().statistics().replayed_ops == before.replayed_ops);
       ++launches)
    graph.launch().get();
  EXPECT_EQ(device().statistics().launches - before.launches, 2U * launches);
  EXPECT_EQ(device().statistics().replayed_ops > before.replayed_ops, bakes());
  EXPECT_TRUE(holds_only(a, launches));
}

TEST_P(Graphs, RefuseToWaitForAResultWhileRecordingAndSayWhy) {
  auto a = counting({1}, device());
  const Graph graph = device().record([&] {
    add(a, 1);
    EXPECT_THROW_NAMING(a.item(), Error, "being recorded", "graph_test.cpp");
    EXPECT_THROW_NAMING(a.fetch(), Error, "being recorded");
    EXPECT_THROW_NAMING(a.ready(), Error, "being recorded");
    EXPECT_THROW_NAMING(a.host_write(), Error, "being recorded");
    EXPECT_THROW_NAMING(sync(), Error, "being recorded");
    EXPECT_THROW_NAMING(device().stream("recorded").sync(), Error, "being recorded");
    EXPECT_THROW_NAMING(on_host([] { return 1; }).get(), Error, "recorded into a graph");
    EXPECT_THROW_NAMING(after(on_host([] {}), a), Error, "recorded into a graph");
    EXPECT_THROW_NAMING(on_host([](const std::unique_ptr<int>&) {}, std::make_unique<int>()), Error,
                        "cannot be copied");
    EXPECT_THROW_NAMING(add(a, counting({2}, device())), ShapeError, "[2]");
  });
  graph.launch();
  EXPECT_EQ(a.item(), 1);
}

TEST_P(Graphs, ThatThrowWhileRecordingLeaveNothingBehind) {
  auto a = counting({1}, device());
  const auto give_up = [&] {
    add(a, 1);
    throw Mishap("half way");
  };
  EXPECT_THROW_NAMING(device().record(give_up), Mishap, "half way");
  add(a, 5);
  EXPECT_EQ(a.item(), 5);
}

TEST_P(Graphs, FailTheirLaunchWithWhatFailedInside) {
  auto a = counting({1}, device());
  EXPECT_THROW_NAMING(device().record([&] { refused(a); }).launch().get(), CompileError, "host_only");
  const Graph graph = device().record([] { on_host([] { throw Mishap("in a graph"); }); });
  EXPECT_THROW_NAMING(graph.launch().get(), Mishap, "in a graph");
  EXPECT_THROW_NAMING(graph.launch().get(), Mishap, "in a graph");
}

TEST_P(Graphs, DoNotEndBeforeAKernelThatWritesOnlyATemporary) {
  auto a = counting({2}, device());
  const Graph graph = device().record([&] { add_indices(Range{2}, zeros<int>({2}, device()), a, 0); });
  Gate gate;
  gate.hold(a);
  const auto launched = graph.launch();
  EXPECT_FALSE(launched.wait_for(std::chrono::milliseconds(20)));
  gate.open();
  EXPECT_TRUE(becomes_ready(launched));
}

TEST_P(Graphs, AreRefusedWholeIfAnArrayIsLent) {
  auto a = counting({1}, device()), b = counting({1}, device());
  const Graph graph = device().record([&] {
    add(a, 1);
    add(b, 1);
  });
  {
    const auto lent = b.host_read();
    EXPECT_THROW_NAMING(graph.launch(), Error, "lent");
  }
  EXPECT_EQ(a.item(), 0);
}

TEST_P(Graphs, CheckTheirIndicesAtEachLaunch) {
  const auto values = counting({3}, device());
  auto indices = array({2, 0}, device());
  Array<int> picked;
  const Graph graph = device().record([&] { picked = gather(values, indices); });
  graph.launch();
  EXPECT_TRUE(holds(picked, {2, 0}));
  indices.fill(3);
  EXPECT_THROW_NAMING(graph.launch().get(), ShapeError, "index 3");
}

TEST_P(Graphs, NestAndCopyBetweenDevicesAndTheProgramsMemory) {
  Ints in{1, 2}, out(2);
  auto near = zeros<int>({2}, device());
  auto far = zeros<int>({2}, other_device());
  const Graph inner = device().record([&] { add(far, 1); });
  const Graph outer = device().record([&] {
    near.upload(in);
    far = near;
    inner.launch();
    inner.launch();
    far.download(out);
  });
  outer.launch().get();
  EXPECT_EQ(out, (Ints{3, 4}));
  in[1] = 7;
  outer.launch().get();
  EXPECT_EQ(out, (Ints{3, 9}));
}

TEST_P(Graphs, KeepTheOrderOfTheirStreamsAndTakeThatOfTheLaunch) {
  const auto streams = device().streams("graph", 3);
  auto a = counting({1}, device()), b = counting({1}, device()), c = counting({1}, device());
  const Graph graph = device().record([&] {
    add.on(streams[0])(a, 1);
    streams[1].wait(streams[0]);
    add.on(streams[1])(b, 1);
    add(c, 1);
  });
  for (int launch = 1; launch <= 2; ++launch) {
    Gate gate;
    const Promise<> promise;
    gate.hold(a);
    streams[2].wait(promise.future());
    streams[2].run([&] { graph.launch(); });
    EXPECT_FALSE(when_any(b.ready(), c.ready()).wait_for(std::chrono::milliseconds(20)));
    promise.set_value();
    EXPECT_EQ(c.item(), launch);
    gate.open();
    EXPECT_EQ(b.item(), launch);
  }
}

TEST_P(Graphs, MayBeLaunchedByManyThreads) {
  auto a = zeros<int>({4}, device());
  const auto one = ones<int>({4}, device());
  const Graph graph = device().record([&] { add(a, one + one); });
  on_threads(4, [&](int) {
    for (int launch = 0; launch < 100; ++launch) graph.launch();
  });
  EXPECT_TRUE(holds_only(a, 800));
}

}  // namespace
}  // namespace rill::test
