#pragma once

#include <functional>
#include <rill/detail/fiber_hooks.hpp>

namespace rill::detail {

class FutureState;

/// Null unless this thread has enabled fibers.
const FiberHooks* fiber_hooks() noexcept;

/// wait_until for a fiber. If `done` is about a future, only that wakes it, and the queued work is started once the
/// fiber's peers have added theirs.
bool wait_as_fiber(const std::function<bool()>& done, Deadline deadline, FutureState* future);

/// Wakes those that wait for no future.
void wake_fibers();

}  // namespace rill::detail
