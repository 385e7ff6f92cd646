#include "compile/disk_cache.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

namespace rill::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t roomy_bytes = 1 << 20;
constexpr uid_t nobody = 65534;

class DiskCacheTest : public ::testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = fs::temp_directory_path() / "rill-cache-test-XXXXXX";
    ASSERT_NE(::mkdtemp(pattern.data()), nullptr);
    root_ = pattern;
  }
  void TearDown() override { fs::remove_all(root_); }

  fs::path folder() const { return root_ / "nested" / "cache"; }

  std::vector<fs::path> entries() const {
    std::vector<fs::path> paths;
    for (const fs::path& path : fs::directory_iterator(folder())) {
      if (path.filename().string().find(".rill") != std::string::npos) paths.push_back(path);
    }
    return paths;
  }

  std::uint64_t stored_bytes() const {
    std::uint64_t total = 0;
    for (const fs::path& path : entries()) total += fs::file_size(path);
    return total;
  }

 private:
  fs::path root_;
};

template <class Body>
pid_t start_child(Body body) {
  const pid_t child = ::fork();
  if (child == 0) std::_Exit(body() ? 0 : 1);
  return child;
}

bool succeeds(pid_t child) {
  int status = -1;
  return child > 0 && ::waitpid(child, &status, 0) == child && status == 0;
}

// Stores and loads a few keys that rivals use too. A miss is allowed; other bytes than those of one store are not.
bool hits_are_whole(const DiskCache& cache, char fill) {
  for (std::size_t i = 0; i < 200; ++i) {
    cache.store(std::to_string(i % 23), std::string(1000 + i % 23, fill));
    const std::size_t key = i * 7 % 23;
    const auto hit = cache.load(std::to_string(key));
    if (hit && *hit != std::string(1000 + key, hit->front())) return false;
  }
  return true;
}

TEST_F(DiskCacheTest, AnotherInstanceLoadsWhatWasStored) {
  const std::string key(100'000, 'k');
  const std::string binary("a\0\xff\nb", 5);
  DiskCache(folder(), roomy_bytes).store(key, binary);
  DiskCache(folder(), roomy_bytes).store("", "");

  const DiskCache cache(folder(), roomy_bytes);
  EXPECT_EQ(cache.load(key), binary);
  EXPECT_EQ(cache.load(""), "");
  EXPECT_EQ(cache.load(key + "k"), std::nullopt);
}

TEST_F(DiskCacheTest, FirstStoreCreatesAPrivateFolder) {
  const DiskCache cache(folder(), roomy_bytes);
  EXPECT_EQ(cache.load("key"), std::nullopt);
  EXPECT_FALSE(fs::exists(folder()));
  cache.store("key", "binary");
  EXPECT_EQ(fs::status(folder()).permissions(), fs::perms::owner_all);
}

TEST_F(DiskCacheTest, AnyDamageIsAMissThatAStoreRepairs) {
  const DiskCache cache(folder(), roomy_bytes);
  cache.store("key", "binary");
  const fs::path entry = entries().at(0);
  const std::uintmax_t size = fs::file_size(entry);
  const auto expect_miss_and_repair = [&] {
    EXPECT_EQ(cache.load("key"), std::nullopt);
    cache.store("key", "binary");
    EXPECT_EQ(cache.load("key"), "binary");
  };
  for (std::uintmax_t at = 0; at < size; ++at) {
    std::fstream(entry).seekp(static_cast<std::streamoff>(at)).put('!');
    expect_miss_and_repair();
    fs::resize_file(entry, at);
    expect_miss_and_repair();
  }
  fs::resize_file(entry, size + 1);
  expect_miss_and_repair();
  fs::remove(entry);
  ASSERT_EQ(::mkfifo(entry.c_str(), S_IRWXU), 0);
  expect_miss_and_repair();
}

TEST_F(DiskCacheTest, EntryUnderTheWrongNameIsAMiss) {
  const DiskCache cache(folder(), roomy_bytes);
  cache.store("one", "1");
  cache.store("two", "2");
  const std::vector<fs::path> paths = entries();
  fs::rename(paths.at(0), paths.at(1));
  EXPECT_EQ(cache.load("one"), std::nullopt);
  EXPECT_EQ(cache.load("two"), std::nullopt);
}

TEST_F(DiskCacheTest, EntryOfAnotherUserIsAMiss) {
  const DiskCache cache(folder(), roomy_bytes);
  cache.store("key", "binary");
  if (::chown(entries().at(0).c_str(), nobody, nobody) != 0) GTEST_SKIP() << "only root can give a file away";
  EXPECT_EQ(cache.load("key"), std::nullopt);
}

TEST_F(DiskCacheTest, StaysWithinItsLimitAndKeepsWhatIsInUse) {
  constexpr std::uint64_t limit_bytes = 20'000;
  const DiskCache cache(folder(), limit_bytes);
  cache.store("favourite", "binary");
  for (std::size_t i = 0; i < 200; ++i) {
    const std::string binary(i * 37 % 3000, 'x');
    cache.store(std::to_string(i), binary);
    ASSERT_LE(stored_bytes(), limit_bytes);
    ASSERT_EQ(cache.load(std::to_string(i)), binary);
    ASSERT_EQ(cache.load("favourite"), "binary");
  }
  EXPECT_EQ(cache.load("0"), std::nullopt);
  EXPECT_GT(stored_bytes(), limit_bytes / 2);
}

TEST_F(DiskCacheTest, FullCacheEvictsInBatches) {
  const DiskCache cache(folder(), 20'000);
  int evictions = 0;
  std::size_t count = 0;
  for (int i = 0; i < 400; ++i) {
    cache.store(std::to_string(i), std::string(200, 'x'));
    const std::size_t next_count = entries().size();
    if (next_count <= count) ++evictions;
    count = next_count;
  }
  EXPECT_GT(evictions, 0);
  EXPECT_LT(evictions, 20);
}

TEST_F(DiskCacheTest, OversizedBinaryEvictsNothing) {
  const DiskCache cache(folder(), 1000);
  cache.store("small", "binary");
  cache.store("large", std::string(1000, 'x'));
  DiskCache(folder(), 0).store("large", "");
  EXPECT_EQ(cache.load("small"), "binary");
  EXPECT_EQ(cache.load("large"), std::nullopt);
}

TEST_F(DiskCacheTest, EvictionRemovesWhatACrashLeftButNoForeignFile) {
  const DiskCache cache(folder(), 1000);
  cache.store("key", "binary");
  const fs::path abandoned = entries().at(0).string() + ".a1b2c3";
  fs::rename(entries().at(0), abandoned);
  std::ofstream(folder() / "notes.txt") << std::string(5000, 'x');
  for (int i = 0; i < 20; ++i) cache.store(std::to_string(i), std::string(100, 'x'));
  EXPECT_FALSE(fs::exists(abandoned));
  EXPECT_TRUE(fs::exists(folder() / "notes.txt"));
}

TEST_F(DiskCacheTest, LimitHoldsWithoutItsTally) {
  fs::create_directories(folder() / "rill-tally");
  const DiskCache cache(folder(), 1000);
  for (int i = 0; i < 20; ++i) cache.store(std::to_string(i), std::string(100, 'x'));
  EXPECT_LE(stored_bytes(), 1000U);
  EXPECT_EQ(cache.load("19"), std::string(100, 'x'));
}

TEST_F(DiskCacheTest, FolderThatCannotExistIsAlwaysAMiss) {
  std::ofstream(folder().parent_path()) << "a file, not a folder";
  const DiskCache cache(folder(), roomy_bytes);
  cache.store("key", "binary");
  EXPECT_EQ(cache.load("key"), std::nullopt);
}

TEST_F(DiskCacheTest, ReadOnlyFolderStillServesHits) {
  fs::permissions(folder().parent_path().parent_path(), fs::perms::all);
  EXPECT_TRUE(succeeds(start_child([&] {
    if (::geteuid() == 0 && ::seteuid(nobody) != 0) return false;  // Root may write anywhere.
    const DiskCache cache(folder(), roomy_bytes);
    cache.store("old", "binary");
    fs::permissions(folder(), fs::perms::owner_read | fs::perms::owner_exec);
    cache.store("new", "binary");
    return cache.load("old") == "binary" && !cache.load("new");
  })));
  fs::permissions(folder(), fs::perms::owner_all);
}

TEST_F(DiskCacheTest, FailedWriteKeepsTheOldEntryAndLeavesNoLitter) {
  const DiskCache cache(folder(), roomy_bytes);
  cache.store("key", "old");
  EXPECT_TRUE(succeeds(start_child([&] {
    const rlimit full_disk{.rlim_cur = 100, .rlim_max = 100};
    if (std::signal(SIGXFSZ, SIG_IGN) == SIG_ERR || ::setrlimit(RLIMIT_FSIZE, &full_disk) != 0) return false;
    cache.store("key", std::string(1000, 'x'));
    return true;
  })));
  EXPECT_EQ(cache.load("key"), "old");
  EXPECT_EQ(entries().size(), 1U);
}

TEST_F(DiskCacheTest, BuilderThatIsKilledLeavesAWholeEntryOrNone) {
  const DiskCache cache(folder(), 64 * roomy_bytes);
  const std::string binary(roomy_bytes, 'x');
  for (int delay = 0; delay < 20; ++delay) {
    const pid_t builder = start_child([&]() -> bool {
      for (;;) cache.store("key", binary);
    });
    std::this_thread::sleep_for(std::chrono::microseconds(300 * delay));
    ::kill(builder, SIGKILL);
    ::waitpid(builder, nullptr, 0);
    EXPECT_TRUE(cache.load("key").value_or(binary) == binary);
  }
  cache.store("key", "new");
  EXPECT_EQ(cache.load("key"), "new");
}

TEST_F(DiskCacheTest, ReplacingAnEntryNeverShowsAGap) {
  const DiskCache cache(folder(), roomy_bytes);
  const std::string binary(10'000, 'x');
  cache.store("key", binary);
  const std::jthread writer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) cache.store("key", binary);
  });
  for (int i = 0; i < 500; ++i) ASSERT_EQ(cache.load("key"), binary);
}

TEST_F(DiskCacheTest, ProcessesAndThreadsShareOneFolder) {
  constexpr std::uint64_t limit_bytes = 16'000;
  const DiskCache cache(folder(), limit_bytes);
  const pid_t first = start_child([&] { return hits_are_whole(cache, 'a'); });
  const pid_t second = start_child([&] { return hits_are_whole(cache, 'b'); });
  {
    const std::jthread rival([&] { EXPECT_TRUE(hits_are_whole(cache, 'c')); });
    EXPECT_TRUE(hits_are_whole(cache, 'd'));
  }
  EXPECT_TRUE(succeeds(first));
  EXPECT_TRUE(succeeds(second));
  EXPECT_LE(stored_bytes(), limit_bytes);
  EXPECT_GT(stored_bytes(), 0U);
}

}  // namespace
}  // namespace rill::detail
