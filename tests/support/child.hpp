#pragma once

// Rill reads its environment once, so a test of a setting needs a process of its own.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "compile/process.hpp"
#include "support/checks.hpp"

namespace rill::test {

/// Each is `NAME=value`.
using Settings = std::vector<std::string>;

inline std::filesystem::path this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

/// Runs a program that lies beside this one, with no settings but `settings` and the cache's folder.
/// Returns what it printed, and then its status unless that is 0.
inline std::string run_program(const std::string& program, const std::string& argument, const Settings& settings) {
  std::vector<std::string> command{"env",
                                   "-uRILL_DEVICE",
                                   "-uRILL_MODE",
                                   "-uRILL_SEED",
                                   "-uRILL_FUSION",
                                   "-uRILL_DISABLE",
                                   "-uRILL_MEMORY_LIMIT",
                                   "-uGTEST_TOTAL_SHARDS",
                                   "-uGTEST_SHARD_INDEX"};
  command.insert(command.end(), settings.begin(), settings.end());
  command.push_back(this_program().replace_filename(program));
  command.push_back(argument);
  const auto [status, output] = detail::run_process(command, "");
  return status == 0 ? output : output + "exit status " + std::to_string(status);
}

/// Whether this process has `settings`. If not, the current test runs in a child that has them, and must pass there.
inline bool runs_with(const Settings& settings) {
  const auto is_set = [](const std::string& setting) {
    const std::string name = setting.substr(0, setting.find('='));
    const char* value = std::getenv(name.c_str());
    return value != nullptr && setting == name + '=' + value;
  };
  if (std::ranges::all_of(settings, is_set)) return true;
  const auto& test = *::testing::UnitTest::GetInstance()->current_test_info();
  const std::string filter = std::string("--gtest_filter=") + test.test_suite_name() + '.' + test.name();
  const std::string output = run_program(this_program().filename(), filter, settings);
  EXPECT_TRUE(mentions(output, {"1 test.", "PASSED"}) && !mentions(output, {"exit status"})) << output;
  return false;
}

}  // namespace rill::test
