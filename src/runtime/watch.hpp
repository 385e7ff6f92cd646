#pragma once

#include <functional>

#include "runtime/lanes.hpp"

namespace rill::detail {

/// Calls `reached`, with no lock held, once the points are reached. It takes no thread meanwhile: waiters and the
/// background thread poll. The call may come at once.
void watch(Lanes& lanes, const Points& points, std::function<void()> reached);

/// Returns whether any watch is left.
bool poll_watches();

}  // namespace rill::detail
