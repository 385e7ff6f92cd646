// Launches whose buffers are away, or do not fit. A map is run tile by tile; for anything else, and for buffers that
// keep being used, the elements are brought to the device first. Either is a task, which waits and copies with no lock
// held.
#pragma once

#include "runtime/plan_cache.hpp"
#include "runtime/work.hpp"

namespace rill::detail {

// With the issue mutex held.

/// A quick test. If it says no, no launch of the Work needs a mover.
bool may_need_movers(const Work& work);
/// The unfinished movers that its buffers have.
std::vector<Task*> running_movers(const Work& work);
bool needs_a_mover(const Work& work, const Plan& plan, const Launch& launch);

struct StartedMover {
  Task* task;     ///< Null if the launch can go out as it is.
  bool launches;  ///< It runs the launch, and marks what that writes if it fails.
};

/// Every launch before this one has gone out. Throws OutOfMemory.
StartedMover start_mover(const Work& work, const CachedPlan& cached, const Launch& launch);

}  // namespace rill::detail
