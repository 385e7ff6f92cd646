#include "base/settings.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <initializer_list>
#include <rill/error.hpp>
#include <string>
#include <utility>

namespace rill::detail {
namespace {

using Variable = std::pair<const char*, const char*>;

Settings parse(std::initializer_list<Variable> environment) {
  return parse_settings([&](const char* wanted) -> const char* {
    for (const auto& [name, value] : environment) {
      if (std::strcmp(name, wanted) == 0) return value;
    }
    return nullptr;
  });
}

/// The initials of the optimisations that are on.
std::string enabled(const Settings& settings) {
  return std::string(settings.fusion ? "f" : "") + (settings.lanes ? "l" : "") + (settings.replay ? "r" : "") +
         (settings.dependent_launch ? "d" : "");
}

TEST(Settings, EmptyValuesLeaveTheDefaults) {
  const Settings settings = parse({{"RILL_MODE", ""}, {"RILL_SEED", ""}, {"RILL_CXX", ""}, {"RILL_MEMORY_LIMIT", ""}});
  EXPECT_EQ(enabled(settings), "flrd");
  EXPECT_FALSE(settings.sequential);
  EXPECT_EQ(settings.compiler, "c++");
  EXPECT_EQ(settings.seed, 1U);
  EXPECT_FALSE(settings.memory_limit_bytes);
}

TEST(Settings, TakeTheirValues) {
  const Settings settings =
      parse({{"RILL_DEVICE", "sim:2"}, {"RILL_CXX", "clang++"}, {"RILL_SEED", "18446744073709551615"}});
  EXPECT_EQ(settings.device, "sim:2");
  EXPECT_EQ(settings.compiler, "clang++");
  EXPECT_EQ(settings.seed, ~std::uint64_t{0});
}

TEST(Settings, OptimisationsGoOffByNameOrAllInSequentialMode) {
  EXPECT_EQ(enabled(parse({{"RILL_DISABLE", "fusion,replay"}})), "ld");
  EXPECT_EQ(enabled(parse({{"RILL_DISABLE", "dependent-launch,lanes"}, {"RILL_MODE", "default"}})), "fr");
  const Settings sequential = parse({{"RILL_MODE", "sequential"}});
  EXPECT_TRUE(sequential.sequential);
  EXPECT_EQ(enabled(sequential), "");
}

TEST(Settings, MemoryLimitsTakeBinaryUnits) {
  const auto limit = [](const char* text) { return parse({{"RILL_MEMORY_LIMIT", text}}).memory_limit_bytes.value(); };
  EXPECT_EQ(limit("1000"), 1000U);
  EXPECT_EQ(limit("3k"), 3U << 10);
  EXPECT_EQ(limit("64M"), 64U << 20);
  EXPECT_EQ(limit("2G"), 2U << 30);
  EXPECT_EQ(limit("1T"), std::uint64_t{1} << 40);
}

TEST(Settings, TheCacheFolderComesFromTheMostSpecificVariable) {
  const auto folder = [](const char* own, const char* caches, const char* home) {
    return parse({{"RILL_CACHE_DIR", own}, {"XDG_CACHE_HOME", caches}, {"HOME", home}}).cache_folder.string();
  };
  EXPECT_EQ(folder("/own", "/caches", "/home"), "/own");
  EXPECT_EQ(folder("", "/caches", "/home"), "/caches/rill");
  EXPECT_EQ(folder("", "", "/home"), "/home/.cache/rill");
  EXPECT_EQ(folder("", "", ""), "");
  EXPECT_EQ(folder("relative", "", ""), (std::filesystem::current_path() / "relative").string());
}

TEST(Settings, ABadValueIsNamedWithWhatWouldDo) {
  const std::initializer_list<Variable> bad{{"RILL_MODE", "fast"},         {"RILL_DISABLE", "lanes,graphs"},
                                            {"RILL_SEED", "-1"},           {"RILL_SEED", "18446744073709551616"},
                                            {"RILL_SEED", "7x"},           {"RILL_MEMORY_LIMIT", "0"},
                                            {"RILL_MEMORY_LIMIT", "64MB"}, {"RILL_MEMORY_LIMIT", "1.5G"},
                                            {"RILL_MEMORY_LIMIT", "5X"},   {"RILL_MEMORY_LIMIT", "16777216T"}};
  for (const auto& [name, value] : bad) {
    std::string message;
    try {
      parse({{name, value}});
    } catch (const SettingError& error) {
      message = error.what();
    }
    EXPECT_TRUE(message.starts_with(std::string(name) + " is '" + value + "', but it takes "))
        << name << '=' << value << " gave: " << message;
  }
}

}  // namespace
}  // namespace rill::detail
