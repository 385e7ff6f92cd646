// Random programs, checked against a host model.
//
//   RILL_RANDOM_PROGRAMS    how many programs each test runs; the costly ones run a share of that
//   RILL_RANDOM_FIRST_SEED  the seed of the first program; the others count up from it
//   RILL_RANDOM_ORDERS      in how many orders `sim` runs each
//   RILL_FUSION             if set, to `default` or `wait`, every test fuses. That takes thousands of compiles, so
//                           otherwise only the tests of fusion do

#include <gtest/gtest.h>

#include <cstdlib>
#include <exception>
#include <rill/sim.hpp>

#include "random/generator.hpp"
#include "random/machine.hpp"
#include "support/child.hpp"
#include "support/device_test.hpp"
#include "support/settings.hpp"
#include "support/threads.hpp"

namespace rill::test {
namespace {

constexpr std::uint64_t default_programs = RILL_SANITIZED ? 4 : 15;
constexpr std::uint64_t small_programs_per_large = 4;
const std::uint64_t orders_on_sim = number_from_environment("RILL_RANDOM_ORDERS", 3);

/// Each fused run costs a compile, so tests that wait for all of them run one program for this many.
constexpr std::uint64_t programs_per_fused = 15;

// Rill reads its settings at its first use, which comes later.
[[maybe_unused]] const bool spares_compiles =
    std::getenv("RILL_FUSION") == nullptr && ::setenv("RILL_DISABLE", "fusion", 0) == 0;

struct Trial {
  Recipe recipe;
  Machine::Options options;
  int threads = 1;  ///< Each runs a program of its own.
  std::uint64_t one_in = 1;
};

std::uint64_t first_seed() { return number_from_environment("RILL_RANDOM_FIRST_SEED", 1); }

std::uint64_t program_count(std::uint64_t one_in) {
  return (number_from_environment("RILL_RANDOM_PROGRAMS", default_programs) + one_in - 1) / one_in;
}

void check_program(Device device, const Program& program, std::uint64_t order, Machine::Options options) {
  try {
    Machine(device, options).run(program);
  } catch (const std::exception& error) {
    ADD_FAILURE() << "program " << program.seed << ", order " << order << ", " << error.what() << '\n' << program;
  }
}

/// Stops at the first program that fails.
void run_programs(Device device, const Trial& trial) {
  const bool simulated = device.kind() == "sim";
  const std::uint64_t first = first_seed();
  const std::uint64_t count = program_count(trial.recipe.large ? small_programs_per_large : trial.one_in);

  for (std::uint64_t seed = first; seed < first + count; seed += trial.threads) {
    for (std::uint64_t order = 0; order < (simulated && !is_sequential() ? orders_on_sim : 1); ++order) {
      if (simulated) sim::seed(device, seed * orders_on_sim + order);
      on_threads(trial.threads, [&](int thread) {
        check_program(device, generate(seed + thread, trial.recipe), order, trial.options);
      });
      if (::testing::Test::HasFailure()) {
        take_unread_failures();
        FAIL() << "to run it again, set RILL_RANDOM_FIRST_SEED=" << seed << " RILL_RANDOM_PROGRAMS=1";
      }
    }
  }
}

RILL_DEVICE_SUITE(RandomPrograms);

TEST_P(RandomPrograms, GiveWhatTheModelGives) { run_programs(device(), {}); }

TEST_P(RandomPrograms, GiveItWithOpsLargeEnoughForSeveralLanes) { run_programs(device(), {.recipe = {.large = true}}); }

TEST_P(RandomPrograms, GiveItWhenLoopsChangeAfterTheyWereBaked) {
  const std::uint64_t before = device().statistics().replayed_ops;
  run_programs(device(), {.recipe = {.loops = true}});
  EXPECT_EQ(device().statistics().replayed_ops > before, bakes() && !is_sequential());
}

TEST_P(RandomPrograms, GiveItWhenLargeLoopsChangeAfterTheyWereBaked) {
  run_programs(device(), {.recipe = {.loops = true, .large = true}});
}

TEST_P(RandomPrograms, MarkWhatTheModelMarksWhenHostFunctionsFail) {
  run_programs(device(), {.recipe = {.loops = true, .failures = true}});
}

TEST_P(RandomPrograms, DoNotDisturbThoseOnOtherThreads) {
  run_programs(device(), {.recipe = {.loops = true, .failures = true}, .threads = 3});
}

TEST_P(RandomPrograms, GiveItWhileTheirArraysAreEvicted) {
  if (device().kind() == "cpu") GTEST_SKIP() << "the CPU has nowhere to evict to";
  const std::uint64_t before = device().memory().evictions;
  run_programs(device(), {.recipe = {.loops = true}, .options = {.room = 4}, .one_in = 2});
  run_programs(device(), {.recipe = {.large = true}, .options = {.room = 4}});
  EXPECT_GT(device().memory().evictions, before);
}

TEST_P(RandomPrograms, GiveNoWrongResultWhenTheirArraysDoNotFit) {
  if (device().kind() == "cpu") GTEST_SKIP() << "the CPU does not tile";
  const std::uint64_t before = device().statistics().tiled_ops;
  run_programs(device(), {.recipe = {.large = true}, .options = {.starved = true, .room = 0.8}});
  run_programs(device(), {.recipe = {.loops = true}, .options = {.starved = true, .room = 1.5}, .one_in = 4});
  EXPECT_GT(device().statistics().tiled_ops, before);
}

void run_fusable_programs(Device device, const char* setting) {
  if (is_sequential()) GTEST_SKIP() << "sequential mode does not fuse";
  if (!runs_with({setting})) return;
  run_programs(device, {.recipe = {.loops = true, .failures = true, .fusable = true}, .one_in = programs_per_fused});
}

TEST_P(RandomPrograms, GiveItWhenEveryWindowIsFused) { run_fusable_programs(device(), "RILL_FUSION=wait"); }

TEST_P(RandomPrograms, GiveItWhileFusedKernelsCompileInTheBackground) {
  run_fusable_programs(device(), "RILL_FUSION=default");
}

TEST_P(RandomPrograms, OfFloatsGiveTheBitsOfSequentialMode) {
  if (is_sequential()) GTEST_SKIP() << "it chooses the modes itself";
  const std::string seeds = std::to_string(first_seed()) + ':' + std::to_string(program_count(programs_per_fused));
  const auto run_with = [&](const char* setting) {
    return run_program("random_float_programs", seeds, {"RILL_DEVICE=" + device().name(), setting});
  };
  const std::string sequential = run_with("RILL_MODE=sequential");
  ASSERT_TRUE(sequential.ends_with("\nnot fused")) << sequential;
  EXPECT_EQ(run_with("RILL_FUSION=wait"), sequential.substr(0, sequential.rfind('\n')) + "\nfused");
}

TEST(StarvedPrograms, LoseResultsButGiveNoWrongOneAndRecover) {
  run_programs(Device("sim:1"), {.recipe = {.loops = true}, .options = {.starved = true}});
}

}  // namespace
}  // namespace rill::test
