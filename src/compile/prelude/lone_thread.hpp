#pragma once

// For devices with no warps, on which a team is one thread.

namespace rill::kernel {

RILL_INLINE Votes team_count(bool yes) { return {0, yes}; }
template <int Team, class Reducer, class T>
RILL_INLINE T team_scan(T value) {
  return value;
}
template <int Team, class T>
RILL_INLINE T team_last(T value) {
  return value;
}

}  // namespace rill::kernel
