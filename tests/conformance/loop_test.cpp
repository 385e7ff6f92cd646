#include <chrono>
#include <functional>

#include "conformance/common.hpp"

namespace rill::test {
namespace {

constexpr int additions = 12;

/// One window of Ops, which ends with the check of its result. It leaves `10 * x + additions * y + amount` in `out`.
void run_pass(const Slice<int>& out, const Slice<const int>& x, const Slice<const int>& y, int amount) {
  Ints expected = x.to_vector();
  const Ints ys = y.to_vector();
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = 10 * expected[i] + additions * ys[i] + amount;
  combine(out, x, amount);
  for (int i = 0; i < additions; ++i) add(out, y);
  add_indices(Range{out.size()}, out, out, 0);  // The maps fuse, and a single launch is not worth a graph.
  EXPECT_TRUE(holds(out, expected));
}

std::uint64_t replayed(Device device) { return device.statistics().replayed_ops; }

/// Repeats `pass` until the device replays some of it. A GPU bakes in the background, so the count is not fixed.
void bake(Device device, const std::function<void()>& pass) {
  for (int i = 0; i < 4; ++i) pass();
  if (!test::bakes(device)) return;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (const auto before = replayed(device); replayed(device) == before && !::testing::Test::HasFailure(); pass()) {
    ASSERT_TRUE(std::chrono::steady_clock::now() < deadline) << "the loop is never replayed";
  }
}

RILL_DEVICE_SUITE(BakedLoops);

TEST_P(BakedLoops, FollowAScalarThatChangesInEveryPass) {
  auto out = empty<int>({40}, device());
  const auto x = counting({40}, device());
  int amount = 0;
  bake(device(), [&] { run_pass(out, x, x, ++amount); });
}

TEST_P(BakedLoops, FollowAScalarThatWasConstantWhenTheyWereBaked) {
  auto out = empty<int>({40}, device());
  const auto x = counting({40}, device());
  for (const int amount : {1, 2, 1}) bake(device(), [&] { run_pass(out, x, x, amount); });
}

TEST_P(BakedLoops, FollowOtherAddresses) {
  std::vector<Array<int>> outs;
  for (int i = 0; i < 3; ++i) {
    const auto x = full<int>({40}, i, device());
    outs.push_back(empty<int>({40}, device()));
    bake(device(), [&] { run_pass(outs.back(), x, x, 0); });
  }
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(holds_only(outs[i], (10 + additions) * i));
}

TEST_P(BakedLoops, FollowSizesOffsetsAndStrides) {
  constexpr int size = 150'000;
  auto out = zeros<int>({size}, device());
  const auto x = counting({size}, device());
  const auto pass = [&](int low, int high, int step) {
    out.fill(0);
    run_pass(out.slice(low, high, step), x.slice(low, high, step), x.slice(low, high, step), 1);
    EXPECT_TRUE(holds_only(out.slice(0, low), 0));
    EXPECT_TRUE(holds_only(out.slice(high, std::min(high + 2000, size)), 0));
  };
  bake(device(), [&] { pass(0, 1024, 1); });
  for (const int high : {1025, 3, 0, 1, size, 1024}) pass(0, high, 1);
  for (const int low : {1, 2, 4}) pass(low, 1024, 1);
  pass(0, 2048, 2);
}

TEST_P(BakedLoops, NoticeThatTwoArraysBecameOneAndOneBecameTwo) {
  auto out = empty<int>({40}, device());
  const auto x = counting({40}, device());
  const auto y = full<int>({40}, 3, device());
  bake(device(), [&] { run_pass(out, x, x, 0); });
  bake(device(), [&] { run_pass(out, x, y, 0); });
  run_pass(out, y, y, 0);
  run_pass(out, out, y, 0);
}

TEST_P(BakedLoops, NoticeThatIndependentSlicesNowOverlap) {
  constexpr int size = 120'000;  // Large enough for the two chains to get lanes of their own.
  auto a = empty<int>({2 * size}, device());
  const auto pass = [&](int shared) {
    a.fill(0);
    const auto left = a.slice(0, size);
    const auto right = a.slice(size - shared, 2 * size - shared);
    for (int i = 0; i < 4; ++i) {
      combine(left, left, 1);
      combine(right, right, 2);
    }
    EXPECT_TRUE(holds_only(a.slice(size - 100, size - shared), 1111));
    EXPECT_TRUE(holds_only(a.slice(size - shared, size), 12121212));
    EXPECT_TRUE(holds_only(a.slice(size, size + 100), 2222));
  };
  bake(device(), [&] { pass(0); });
  for (const int shared : {1, 50, 0, 50, 50, 50}) pass(shared);
}

TEST_P(BakedLoops, NoticeThatAnInputNowOverlapsTheOutput) {
  auto a = empty<int>({6000}, device());
  const auto pass = [&](int from) {
    a.fill(1);
    for (int i = 0; i < additions; ++i) add(a, 1);
    add(a.slice(3000, 6000), a.slice(from, from + 3000));
    EXPECT_TRUE(holds_only(a.slice(3000, 6000), 2 * (1 + additions)));
  };
  bake(device(), [&] { pass(0); });
  for (const int from : {2999, 3000, 1, 0}) pass(from);
}

TEST_P(BakedLoops, NoticeThatAnInputWasLastWrittenOnTheHost) {
  auto out = empty<int>({40}, device());
  auto x = counting({40}, device());
  bake(device(), [&] { run_pass(out, x, x, 0); });
  x.host_write()[7] = -5;
  run_pass(out, x, x, 0);
}

TEST_P(BakedLoops, NoticeThatAnInputIsHeldBackOrHasFailed) {
  auto sum = empty<int>({40}, device());
  auto x = ones<int>({40}, device());
  const auto queue = [&] {
    sum.fill(0);
    for (int i = 0; i < additions; ++i) add(sum, x);
    add_indices(Range{40}, sum, sum, 0);
  };
  bake(device(), [&] {
    queue();
    rill::sync();
  });
  Gate gate;
  gate.hold<View<int>>(x, [](const View<int>& view) { view[0] = 2; });
  flush();
  queue();
  EXPECT_FALSE(sum.ready().ready());
  gate.open();
  EXPECT_EQ(sum.to_vector()[0], 2 * additions);

  on_host([](View<int>) { throw Mishap("bad input"); }, x).wait();
  queue();
  EXPECT_THROW_NAMING(sum.to_vector(), Mishap, "bad input");
}

TEST_P(BakedLoops, KeepATemporaryThatThisTimeSurvives) {
  auto sum = zeros<int>({40}, device());
  int passes = 0;
  const auto pass = [&] {
    auto temporary = full<int>({40}, ++passes, device());
    sum.fill(0);
    for (int i = 0; i < additions; ++i) add(sum, temporary);
    add_indices(Range{40}, sum, sum, 0);  // A second launch, as in run_pass.
    return temporary;
  };
  const auto pass_and_drop = [&] {
    pass();
    EXPECT_TRUE(holds_only(sum, additions * passes));
  };
  bake(device(), pass_and_drop);
  const auto kept = pass();
  const int kept_value = passes;
  rill::sync();
  bake(device(), pass_and_drop);
  EXPECT_TRUE(holds_only(kept, kept_value));
}

TEST_P(BakedLoops, AreFoundWithNoWaitInsideThem) {
  auto u = zeros<int>({8}, device());
  auto v = zeros<int>({8}, device());
  int gains = 0;
  bake(device(), [&] {
    for (int step = 0; step < 2000; ++step) {
      add_indices(Range{8}, v, u, step % 7);
      gains += step % 7;
      std::swap(u, v);
    }
    EXPECT_EQ(u.to_vector()[3], 3 * gains);
  });
}

}  // namespace
}  // namespace rill::test
