#include <gtest/gtest.h>
#include <link.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <rill/native.hpp>
#include <thread>

namespace rill {
namespace {

TEST(LoadedKernels, HaveNoPathThatLeadsToAnotherFile) {
  Program::from_source("void nothing() {}", {}, Device("cpu")).kernel<>("nothing");
  std::vector<std::ifstream> later_files(20);
  for (std::ifstream& file : later_files) file.open("/dev/null");
  std::vector<std::string> paths;
  const auto collect = [](dl_phdr_info* library, std::size_t, void* all) {
    const std::string path = library->dlpi_name;
    if (path.starts_with("/proc/")) static_cast<std::vector<std::string>*>(all)->push_back(path);
    return 0;
  };
  dl_iterate_phdr(collect, &paths);
  ASSERT_FALSE(paths.empty());
  const auto any_exists = [&] {
    std::error_code ignored;
    return std::ranges::any_of(paths, [&](const std::string& path) { return std::filesystem::exists(path, ignored); });
  };
  // The system takes a moment to forget a thread.
  for (int turn = 0; turn < 1000 && any_exists(); ++turn) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_FALSE(any_exists());
}

}  // namespace
}  // namespace rill
