#include "base/function.hpp"

#include <bit>

namespace rill::detail {

Divisor make_divisor(std::int64_t extent) {
  if (needs_wide_indices(extent)) return {extent, 0, 0};
  const auto divisor = static_cast<std::uint64_t>(extent);
  const auto shift = static_cast<std::uint32_t>(std::bit_width(divisor - 1));
  return {extent, static_cast<std::uint32_t>((((std::uint64_t{1} << shift) - divisor) << 32) / divisor + 1), shift};
}

}  // namespace rill::detail
