// Fused kernels are compiled in the background, and a pause of this thread can cut a window anywhere. So a test that
// counts launches repeats its work until the count is reached, and checks the results of every pass on the way.

#include <chrono>
#include <functional>

#include "conformance/numbers.hpp"
#include "support/child.hpp"

namespace rill::test {
namespace {

using Action = std::function<void()>;

/// Repeats `queue` and `check` until `queue` takes at most `launches`, and at least `replayed_ops` of it are replayed.
void repeat_until_fused(Device device, std::uint64_t launches, const Action& queue, const Action& check,
                        std::uint64_t replayed_ops = 0) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  std::uint64_t fewest = highest<std::uint64_t>;
  while (!::testing::Test::HasFailure()) {
    rill::sync();
    const Statistics before = device.statistics();
    queue();
    rill::sync();
    const Statistics after = device.statistics();
    check();
    if (after.launches - before.launches <= launches && after.replayed_ops - before.replayed_ops >= replayed_ops)
      return;
    fewest = std::min(fewest, after.launches - before.launches);
    ASSERT_TRUE(std::chrono::steady_clock::now() < deadline) << "the fewest launches were " << fewest;
  }
}

RILL_DEVICE_SUITE(Fusion);

TEST_P(Fusion, MakesOneLaunchOfOperatorsAndMapKernelsAcrossStatements) {
  for (const int size : {100, 300'001}) {
    const auto x = counting({size}, device());
    auto first = empty<int>({size}, device());
    auto second = empty<int>({size}, device());
    const auto queue = [&] {
      auto shared = x * 3 - 1;
      add(shared, x);
      first = shared + 2;
      combine(second, shared, first);
      second -= x;
    };
    repeat_until_fused(device(), 1, queue, [&] {
      EXPECT_TRUE(holds(first, tabulate<int>(size, [](int i) { return 4 * i + 1; })));
      EXPECT_TRUE(holds(second, tabulate<int>(size, [](int i) { return 43 * i - 9; })));
    });
  }
}

TEST_P(Fusion, ReachesAcrossIndependentOpsButNotAcrossAShiftedRead) {
  auto a = empty<int>({100}, device());
  auto other = empty<int>({7}, device());
  const auto x = counting({100}, device());
  Array<int> steps;
  const auto queue = [&] {
    a = x * 3;
    other.fill(1);
    a -= 1;
    add(other, 1);
    a -= x;
    steps = (a.slice(1, 100) - a.slice(0, 99)) * 3;
  };
  repeat_until_fused(device(), 3, queue, [&] {
    EXPECT_TRUE(holds_only(steps, 6));
    EXPECT_TRUE(holds_only(other, 2));
  });
}

TEST_P(Fusion, TakesInTheSingleValuesThatFollowAReduction) {
  const auto x = counting({100}, device());
  auto kept = empty<int>({100}, device());
  Array<std::int64_t> result;
  const auto queue = [&] {
    kept = x + 1;
    const auto doubled = x * 2;
    result = sum(doubled) / 99 + doubled.select(0, 7);
    kept.select(0, 0) = cast<int>(result);
  };
  repeat_until_fused(device(), 1, queue, [&] {
    EXPECT_EQ(result.item(), 114);
    EXPECT_TRUE(holds(kept.slice(0, 3), {114, 2, 3}));
  });
}

TEST_P(Fusion, EndsInAReductionAndKeepsItsBits) {
  for (const int size : {255, 300'001}) {
    const auto x = array(rough(size), device());
    const auto stored = x * x - x;
    rill::sync();
    const std::uint64_t before = device().statistics().launches;
    const auto expected = sum(stored);
    rill::sync();
    const std::uint64_t launches_of_a_sum = device().statistics().launches - before;
    std::optional<Array<float>> total;
    repeat_until_fused(
        device(), launches_of_a_sum, [&] { total.emplace(sum(x * x - x)); },
        [&] { EXPECT_TRUE(has(*total, {expected.item()})); });
  }
}

TEST_P(Fusion, NeverContractsAProductAndASum) {
  constexpr float x = 1 + 0x1p-12F;  // Its square loses 2^-24 to rounding.
  for (const int size : {5, 300'001}) {
    const auto a = full<float>({size}, x, device());
    auto across = empty<float>({size}, device());
    auto within = empty<float>({size}, device());
    const auto queue = [&] {
      across = a * a - 1;
      within = a;
      multiply_add(within, a, -1);
    };
    repeat_until_fused(device(), 1, queue, [&] {
      EXPECT_TRUE(has(across, std::vector(size, 0x1p-11F)));
      EXPECT_TRUE(has(within, std::vector(size, 0x1p-11F)));
    });
  }
}

TEST_P(Fusion, StoresATemporaryThatThisTimeIsKept) {
  const auto x = counting({100}, device());
  auto out = empty<int>({100}, device());
  const auto compute = [&] {
    auto temporary = x * 3;
    out = temporary - 1;
    return temporary;
  };
  const auto check = [&] { EXPECT_TRUE(holds(out, tabulate<int>(100, [](int i) { return 3 * i - 1; }))); };
  repeat_until_fused(device(), 1, compute, check);
  std::optional<Slice<int>> kept;
  repeat_until_fused(
      device(), 1, [&] { kept.emplace(compute().slice(1, 3)); },
      [&] {
        check();
        EXPECT_TRUE(holds(*kept, {3, 6}));
      });
}

TEST_P(Fusion, ComposesWithReplay) {
  constexpr int stages = 8;
  auto u = empty<int>({100}, device());
  auto v = empty<int>({100}, device());
  int gain = 0;
  const auto queue = [&] {
    ++gain;
    u.fill(0);
    for (int stage = 0; stage < stages; ++stage) {
      add_indices(Range{100}, v, u, gain);
      u = (v * 3 - v) - v;
    }
  };
  const auto check = [&] { EXPECT_TRUE(holds(u, tabulate<int>(100, [&](int i) { return stages * gain * i; }))); };
  for (int round = 0; round < 3; ++round) repeat_until_fused(device(), 1 + 2 * stages, queue, check, bakes() ? 1 : 0);
}

TEST_P(Fusion, CompilesNothingForAnotherScalar) {
  const auto x = counting({100}, device());
  auto out = empty<int>({100}, device());
  int scalar = 3;
  const auto queue = [&] { out = x * scalar - scalar; };
  const auto check = [&] { EXPECT_TRUE(holds(out, tabulate<int>(100, [&](int i) { return (i - 1) * scalar; }))); };
  repeat_until_fused(device(), 1, queue, check);
  const std::uint64_t before = device().statistics().kernels;
  for (scalar = -100; scalar < 100; ++scalar) repeat_until_fused(device(), 1, queue, check);
  EXPECT_LE(device().statistics().kernels - before, 20) << "only the pieces of a window that was cut may be new";
}

/// Gives `work` an array of twos, beside which no other of its size fits.
void expect_no_temporary(Device device, void (*work)(Array<int>&)) {
  if (!runs_with({"RILL_MEMORY_LIMIT=24M"})) return;
  auto twos = empty<int>({4 << 20}, device);
  for (int attempt = 0; attempt < 20; ++attempt) {
    try {
      twos.fill(2);
      rill::sync();
      return work(twos);
    } catch (const OutOfMemory&) {
      take_unread_failures();
    }
  }
  ADD_FAILURE() << "it always runs out of memory";
}

TEST_P(Fusion, GivesTemporariesAndSequencesNoMemory) {
  expect_no_temporary(device(), [](Array<int>& a) {
    a += (a * 3 - 1) * (arange<int>(a.size(), a.device()) & 1);
    const auto total = sum(a - 1);
    EXPECT_EQ(total.item(), a.size() / 2 * 7);
  });
}

TEST_P(Fusion, GivesNoMemoryToTheTemporariesOfTheStatementThatReadsTheirResult) {
  expect_no_temporary(device(), [](Array<int>& a) { EXPECT_EQ(sum(a * 3 - 1).item(), a.size() * 5); });
}

RILL_DEVICE_SUITE(FailuresInFusedRuns);

TEST_P(FailuresInFusedRuns, OfAnInputMarkOnlyWhatIsComputedFromIt) {
  if (!runs_with({"RILL_FUSION=wait"})) return;
  const auto good = counting({3}, device());
  auto input = empty<int>({3}, device());
  for (const bool fails : {false, false, false, true, true, false}) {
    input.fill(1);
    if (fails) on_host([](View<int>) { throw Mishap("spoilt"); }, input).wait();
    const auto before = good * 3;
    const auto derived = (before - input) * 3;
    auto cleared = derived - 1;
    cleared = before - 1;
    EXPECT_TRUE(holds(before, {0, 3, 6}));
    EXPECT_TRUE(holds(cleared, {-1, 2, 5}));
    if (fails) {
      EXPECT_THROW_NAMING(derived.to_vector(), Mishap, "spoilt");
    } else {
      EXPECT_TRUE(holds(derived, {-3, 6, 15}));
    }
  }
}

TEST_P(FailuresInFusedRuns, OfOneKernelsCompileMarkOnlyWhatItWritesAndNameIt) {
  if (!runs_with({"RILL_FUSION=wait"})) return;
  const auto good = counting({3}, device());
  for (int pass = 0; pass < 3; ++pass) {
    const auto before = good * 3;
    auto spoilt = before - 1;
    refused(spoilt);
    const auto derived = spoilt * 3;
    const auto after = before - 1;
    EXPECT_TRUE(holds(before, {0, 3, 6}));
    EXPECT_TRUE(holds(after, {-1, 2, 5}));
    EXPECT_THROW_NAMING(derived.to_vector(), CompileError, "refused", "host_only", "kernels.hpp");
  }
}

/// Applies 100,000 operators, the `choose(i)`th of three at step i, with no wait. The limit on memory holds some
/// hundreds of their results.
void check_long_expression(Device device, std::uint32_t (*choose)(std::uint64_t)) {
  if (!runs_with({"RILL_MEMORY_LIMIT=4M"})) return;
  constexpr int size = 1000;
  const auto apply = [](const auto& x, std::uint32_t choice, std::uint32_t scalar) {
    return choice == 0 ? x + scalar : choice == 1 ? x * (scalar | 1) : x ^ scalar;
  };
  std::uint32_t expected = 1;
  auto value = ones<std::uint32_t>({size}, device);
  for (std::uint32_t i = 0; i < 100'000; ++i) {
    auto next = apply(value, choose(i) % 3, i);
    swap(value, next);
    expected = apply(expected, choose(i) % 3, i);
  }
  EXPECT_TRUE(has(value, std::vector(size, expected)));
  EXPECT_LE(device.statistics().kernels, 512 + 4) << "the ration of fused kernels for small work, and the unfused ones";
}

RILL_DEVICE_SUITE(AHundredThousandOperators);

TEST_P(AHundredThousandOperators, WithAPeriodTakeBoundedMemoryAndCompiles) {
  check_long_expression(device(), [](std::uint64_t i) { return static_cast<std::uint32_t>(i); });
}

TEST_P(AHundredThousandOperators, ThatNeverRepeatTakeBoundedMemoryAndCompiles) {
  check_long_expression(device(), scramble);
}

}  // namespace
}  // namespace rill::test
