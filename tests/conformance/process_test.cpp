#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>

#include "conformance/common.hpp"
#include "support/child.hpp"
#include "support/folder.hpp"

namespace rill::test {
namespace {

namespace fs = std::filesystem;

std::string run(const char* scenario, Device device, Settings settings = {}) {
  settings.insert(settings.begin(), "RILL_DEVICE=" + device.name());
  return run_program("conformance_scenarios", scenario, settings);
}

std::string computed_on(Device device) { return "[3, 3] on " + std::string(device.kind()) + "\n"; }

RILL_DEVICE_SUITE(FirstPrograms);

TEST_P(FirstPrograms, TwoChainsAndAHostFunctionPrintTheirResult) {
  EXPECT_EQ(run_program("conformance_first_program", "", {"RILL_DEVICE=" + device().name()}),
            "[36, 36, 36, 36, 36, 36, 36, 36, 36, 36]\n");
}

TEST_P(FirstPrograms, AStencilLoopGivesTheBitsThatTheHostGives) { EXPECT_EQ(run("relax", device()), "same bits\n"); }

RILL_DEVICE_SUITE(ProcessLife);

TEST_P(ProcessLife, PendingHostFunctionsFinishBeforeExit) {
  EXPECT_EQ(run("exit-with-pending-work", device()), "saved 4\nsaved 5\n");
}

TEST_P(ProcessLife, OnlyUnreadFailuresArePrintedAtExit) {
  const std::string output = run("exit-with-failures", device());
  EXPECT_TRUE(mentions(output, {"caught", "nobody saw this", "scenarios.cpp"}));
  EXPECT_FALSE(mentions(output, {"this was handled"})) << output;
  EXPECT_FALSE(mentions(output, {"exit status"})) << output;
}

TEST_P(ProcessLife, GlobalArraysExitCleanly) {
  const std::string output = run("exit-with-global-arrays", device());
  // The NVIDIA driver shuts down before the destructors of objects that are older than its first use.
  if (device().kind() == "cuda") {
    EXPECT_TRUE(mentions(output, {"the process is exiting"}));
    EXPECT_FALSE(mentions(output, {"exit status"})) << output;
  } else {
    EXPECT_EQ(output, "[6, 6]\n");
  }
}

TEST_P(ProcessLife, ThreadLocalArraysServeUntilTheirThreadEnds) {
  EXPECT_EQ(run("end-with-thread-local-arrays", device()), "saved 4\nsaved 4\n");
}

TEST_P(ProcessLife, AChildForkedAfterFirstUseGetsAnErrorAndItsParentGoesOn) {
  EXPECT_TRUE(mentions(run("fork", device()), {"Error: ", "fork", "status 1\n" + computed_on(device())}));
}

TEST_P(ProcessLife, AnIdleProcessUsesNoCpu) { EXPECT_EQ(run("idle", device()), "saved 2\nidle\n"); }

RILL_DEVICE_SUITE(Environment);

TEST_P(Environment, SequentialModeEndsEachOpAtItsCall) {
  EXPECT_EQ(run("look-after-each-call", device(), {"RILL_MODE=sequential"}), "0 late, 0 replayed\n");
}

TEST_P(Environment, TheMemoryLimitRefusesWhatExceedsItAndFreedMemoryServesAgain) {
  EXPECT_EQ(run("exceed-memory-limit", device(), {"RILL_MEMORY_LIMIT=8M"}), "refused\n" + computed_on(device()));
}

/// A file that is published again gets another inode.
std::map<fs::path, ino_t> files_in(const fs::path& folder) {
  std::map<fs::path, ino_t> files;
  for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
    struct stat status{};
    if (::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) files[path] = status.st_ino;
  }
  return files;
}

TEST_P(Environment, ACacheThatIsColdWarmDamagedOrUnwritableGivesOneResult) {
  std::string root = fs::temp_directory_path() / "rill-conformance-XXXXXX";
  ASSERT_NE(::mkdtemp(root.data()), nullptr);
  const auto compute_with = [&](const char* folder) {
    // What fuses depends on the timing, and would add kernels in a later run.
    return run("compute", device(), {"RILL_CACHE_DIR=" + root + folder, "RILL_MODE=sequential"});
  };
  EXPECT_EQ(compute_with("/new/cache"), computed_on(device()));
  const auto stored = files_in(root);
  EXPECT_FALSE(stored.empty());

  EXPECT_EQ(compute_with("/new/cache"), computed_on(device()));
  EXPECT_TRUE(files_in(root) == stored) << "a warm cache was written to";

  for (const auto& [path, inode] : stored) {
    std::fstream(path).seekp(static_cast<std::streamoff>(fs::file_size(path) / 4)) << std::string(2000, 'x');
  }
  EXPECT_EQ(compute_with("/new/cache"), computed_on(device()));

  std::ofstream(root + "/file") << "Not even root can make a folder under a file.";
  EXPECT_EQ(compute_with("/file/cache"), computed_on(device()));
  fs::remove_all(root);
}

TEST(KernelCache, IsRefusedIfOthersCanWriteItAndNeedsNoHome) {
  const Folder folder;
  fs::permissions(folder / "", fs::perms::all);
  const Device cpu("cpu");
  EXPECT_TRUE(mentions(run("compute", cpu, {"RILL_CACHE_DIR=" + folder / "", "RILL_MODE=sequential"}),
                       {"other users can write", computed_on(cpu)}));
  EXPECT_TRUE(fs::is_empty(folder / ""));
  EXPECT_EQ(run("compute", cpu, {"RILL_CACHE_DIR=", "XDG_CACHE_HOME=", "HOME="}), computed_on(cpu));
}

TEST(DefaultDevice, IsTheBestOneFound) {
  EXPECT_EQ(run_program("conformance_scenarios", "compute", {}), computed_on(devices().front()));
}

TEST(DefaultDevice, IsNeverReplacedWhenTheOneNamedIsMissing) {
  EXPECT_TRUE(mentions(run("compute", Device("sim"), {"RILL_DEVICE=cuda:99"}), {"DeviceError", "cuda:99"}));
}

TEST(SettingValues, AnySeedGivesTheSameResult) {
  for (const char* seed : {"RILL_SEED=0", "RILL_SEED=18446744073709551615"}) {
    EXPECT_EQ(run("relax", Device("sim"), {seed}), "same bits\n") << seed;
  }
}

TEST(SettingValues, ABadOneIsAnErrorThatListsTheGoodOnes) {
  const auto with = [](const char* setting) { return run("compute", Device("sim"), {setting}); };
  EXPECT_TRUE(mentions(with("RILL_DEVICE=abacus"), {"SettingError", "RILL_DEVICE", "abacus", "cpu", "cuda", "sim"}));
  EXPECT_TRUE(mentions(with("RILL_MODE=eager"), {"SettingError", "RILL_MODE", "eager", "sequential"}));
  EXPECT_TRUE(mentions(with("RILL_SEED=12x"), {"SettingError", "RILL_SEED", "12x"}));
  EXPECT_TRUE(mentions(with("RILL_MEMORY_LIMIT=lots"), {"SettingError", "RILL_MEMORY_LIMIT", "lots", "64M"}));
  EXPECT_TRUE(mentions(with("RILL_MEMORY_LIMIT=-1"), {"SettingError", "-1"}));
  EXPECT_TRUE(mentions(with("RILL_MEMORY_LIMIT=99999999999999G"), {"SettingError", "99999999999999G"}));
}

}  // namespace
}  // namespace rill::test
