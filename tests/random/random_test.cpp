// Random programs, checked against a host model.
//
//   RILL_RANDOM_PROGRAMS    how many programs each test runs; those with large arrays run a share of that
//   RILL_RANDOM_FIRST_SEED  the seed of the first program; the others count up from it

#include <gtest/gtest.h>

#include <exception>
#include <rill/sim.hpp>

#include "random/generator.hpp"
#include "random/machine.hpp"
#include "support/device_test.hpp"
#include "support/settings.hpp"
#include "support/threads.hpp"

namespace rill::test {
namespace {

constexpr std::uint64_t default_programs = RILL_SANITIZED ? 12 : 60;
constexpr std::uint64_t small_programs_per_large = 4;
constexpr std::uint64_t orders_on_sim = 3;

struct Trial {
  Recipe recipe;
  Machine::Options options;
  int threads = 1;  ///< Each runs a program of its own.
};

void run_program(Device device, const Program& program, std::uint64_t order, Machine::Options options) {
  try {
    Machine(device, options).run(program);
  } catch (const std::exception& error) {
    ADD_FAILURE() << "program " << program.seed << ", order " << order << ", " << error.what() << '\n' << program;
  }
}

/// Stops at the first program that fails.
void run_programs(Device device, const Trial& trial) {
  const bool simulated = device.kind() == "sim";
  const std::uint64_t first = number_from_environment("RILL_RANDOM_FIRST_SEED", 1);
  std::uint64_t count = number_from_environment("RILL_RANDOM_PROGRAMS", default_programs);
  if (trial.recipe.large) count = (count + small_programs_per_large - 1) / small_programs_per_large;

  for (std::uint64_t seed = first; seed < first + count; seed += trial.threads) {
    for (std::uint64_t order = 0; order < (simulated && !is_sequential() ? orders_on_sim : 1); ++order) {
      if (simulated) sim::seed(device, seed * orders_on_sim + order);
      on_threads(trial.threads,
                 [&](int thread) { run_program(device, generate(seed + thread, trial.recipe), order, trial.options); });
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

TEST(StarvedPrograms, LoseResultsButGiveNoWrongOneAndRecover) {
  run_programs(Device("sim:1"), {.recipe = {.loops = true}, .options = {.starved = true}});
}

}  // namespace
}  // namespace rill::test
