#pragma once

// A device never waits for something that is not submitted yet. So Ops that depend on an unfinished task are held back
// as a task themselves, and the others go on.

#include "runtime/engine.hpp"

namespace rill::detail {

/// Runs what it can of `work`, holds back the rest, and leaves it empty. Call with the issue mutex held.
void run_or_hold(Engine& engine, Work& work);

}  // namespace rill::detail
