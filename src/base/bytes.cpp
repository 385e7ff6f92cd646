#include "base/bytes.hpp"

#include <fmt/format.h>
#include <xxhash.h>

namespace rill::detail {

std::uint64_t hash_bytes(std::span<const std::byte> bytes, std::uint64_t seed) {
  return mix(seed, XXH3_64bits(bytes.data(), bytes.size()));
}

std::string digest(std::initializer_list<std::string_view> texts) {
  std::string all;
  for (const std::string_view text : texts) {
    const XXH128_hash_t value = XXH3_128bits(text.data(), text.size());
    fmt::format_to(std::back_inserter(all), "{:016x}{:016x}", value.high64, value.low64);
  }
  return all;
}

}  // namespace rill::detail
