#include "compile/cached_binary.hpp"

#include <cstdio>

#include "base/settings.hpp"
#include "compile/disk_cache.hpp"

namespace rill::detail {

std::string cached_binary(const std::string& key, const std::function<std::string()>& build) {
  if (settings().cache_folder.empty()) return build();
  const DiskCache cache(settings().cache_folder, cache_limit_bytes);
  if (const auto objection = cache.objection()) {
    [[maybe_unused]] static const int said = std::fprintf(stderr, "rill: %s\n", objection->c_str());
    return build();
  }
  if (auto binary = cache.load(key)) return std::move(*binary);
  std::string binary = build();
  cache.store(key, binary);
  return binary;
}

}  // namespace rill::detail
