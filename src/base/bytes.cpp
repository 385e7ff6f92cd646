#include "base/bytes.hpp"

#include <xxhash.h>

namespace rill::detail {

std::uint64_t hash_bytes(std::span<const std::byte> bytes, std::uint64_t seed) {
  return mix(seed, XXH3_64bits(bytes.data(), bytes.size()));
}

}  // namespace rill::detail
