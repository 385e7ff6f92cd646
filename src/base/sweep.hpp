#pragma once

#include <algorithm>
#include <functional>

namespace rill::detail {

/// Call before adding to a vector whose entries go stale. It keeps the live ones in their order, and leaves as much
/// room again, so that each addition costs the same. Returns the others, to be dropped once a lock is released.
template <class Vector, class IsStale>
Vector sweep_when_full(Vector& entries, IsStale is_stale) {
  if (entries.size() < entries.capacity()) return {};
  const auto stale = std::ranges::stable_partition(entries, std::not_fn(is_stale));
  Vector dropped(std::make_move_iterator(stale.begin()), std::make_move_iterator(stale.end()));
  entries.erase(stale.begin(), stale.end());
  entries.reserve(2 * entries.size());
  return dropped;
}

}  // namespace rill::detail
