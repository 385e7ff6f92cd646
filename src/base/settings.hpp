#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace rill::detail {

/// What the environment asks for.
struct Settings {
  std::string device;  ///< Empty for the best one.
  bool sequential = false;
  bool checks = false;
  bool fusion = true;
  bool wait_for_fusion = false;
  bool lanes = true;
  bool replay = true;
  bool dependent_launch = true;
  std::filesystem::path cache_folder;  ///< Empty if there is nowhere to put it.
  std::filesystem::path trace_path;
  std::string compiler = "c++";
  std::uint64_t seed = 1;
  std::optional<std::uint64_t> memory_limit_bytes;
  std::optional<std::uint64_t> pinned_limit_bytes;
};

/// Throws SettingError for a bad value. An empty value counts as unset.
Settings parse_settings(const std::function<const char*(const char*)>& lookup);

/// The process's settings, read at the first call that succeeds.
const Settings& settings();

}  // namespace rill::detail
