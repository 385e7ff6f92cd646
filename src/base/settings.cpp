#include "base/settings.hpp"

#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <rill/error.hpp>
#include <sstream>
#include <string_view>

namespace rill::detail {
namespace {

[[noreturn]] void refuse(std::string_view name, std::string_view value, std::string_view good) {
  throw SettingError(fmt::format("{} is '{}', but it takes {}", name, value, good));
}

/// Takes a leading number off `text`.
std::optional<std::uint64_t> take_number(std::string_view& text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

std::optional<std::uint64_t> parse_bytes(std::string_view text) {
  const auto number = take_number(text);
  if (!number || *number == 0 || text.size() > 1) return std::nullopt;
  if (text.empty()) return number;
  const auto unit = std::string_view("KMGT").find(static_cast<char>(std::toupper(static_cast<unsigned char>(text[0]))));
  if (unit == std::string_view::npos) return std::nullopt;
  const auto shift = 10 * (unit + 1);
  if (*number > std::numeric_limits<std::uint64_t>::max() >> shift) return std::nullopt;
  return *number << shift;
}

void disable(Settings& settings, const std::string& list) {
  std::istringstream names(list);
  for (std::string name; std::getline(names, name, ',');) {
    if (name == "fusion") {
      settings.fusion = false;
    } else if (name == "lanes") {
      settings.lanes = false;
    } else if (name == "replay") {
      settings.replay = false;
    } else if (name == "dependent-launch") {
      settings.dependent_launch = false;
    } else {
      refuse("RILL_DISABLE", list, "a comma-separated list from: fusion, lanes, replay, dependent-launch");
    }
  }
}

}  // namespace

Settings parse_settings(const std::function<const char*(const char*)>& lookup) {
  const auto get = [&](const char* name) -> std::string {
    const char* value = lookup(name);
    return value == nullptr ? "" : value;
  };
  Settings result;
  result.device = get("RILL_DEVICE");
  result.trace_path = get("RILL_TRACE");
  if (const auto compiler = get("RILL_CXX"); !compiler.empty()) result.compiler = compiler;

  disable(result, get("RILL_DISABLE"));
  if (const auto mode = get("RILL_MODE"); mode == "sequential" || mode == "check") {
    result.checks = mode == "check";
    result.sequential = true;
    disable(result, "fusion,lanes,replay,dependent-launch");
  } else if (!mode.empty() && mode != "default") {
    refuse("RILL_MODE", mode, "'default', 'sequential' or 'check'");
  }

  if (const auto fusion = get("RILL_FUSION"); fusion == "wait") {
    result.wait_for_fusion = true;
  } else if (!fusion.empty() && fusion != "default") {
    refuse("RILL_FUSION", fusion, "'default' or 'wait'");
  }

  if (const auto seed = get("RILL_SEED"); !seed.empty()) {
    std::string_view rest = seed;
    const auto number = take_number(rest);
    if (!number || !rest.empty()) refuse("RILL_SEED", seed, "a whole number from 0 to 2^64 - 1");
    result.seed = *number;
  }

  for (const auto& [name, bytes] : {std::pair("RILL_MEMORY_LIMIT", &result.memory_limit_bytes),
                                    std::pair("RILL_PINNED_LIMIT", &result.pinned_limit_bytes)}) {
    const auto limit = get(name);
    if (limit.empty()) continue;
    *bytes = parse_bytes(limit);
    if (!*bytes) {
      refuse(name, limit, "a positive whole number of bytes, with K, M, G or T if wanted: 64M, 2G");
    }
  }

  if (const auto folder = get("RILL_CACHE_DIR"); !folder.empty()) {
    std::error_code ignored;
    result.cache_folder = std::filesystem::absolute(folder, ignored);
  } else if (const auto caches = get("XDG_CACHE_HOME"); !caches.empty()) {
    result.cache_folder = std::filesystem::path(caches) / "rill";
  } else if (const auto home = get("HOME"); !home.empty()) {
    result.cache_folder = std::filesystem::path(home) / ".cache" / "rill";
  }
  return result;
}

const Settings& settings() {
  static const auto* const parsed = new Settings(parse_settings(std::getenv));
  return *parsed;
}

}  // namespace rill::detail
