#pragma once

// The threads that run continuations and coroutines. One takes the jobs in turn, and when there are none it starts the
// work that they queued and polls for it, so a loop of awaits needs no hand-over. A job may block, so the background
// thread adds another when the queue stands still.

#include <functional>

namespace rill::detail {

void post_continuation(std::function<void()> job);

/// For the background thread, at intervals. Returns whether jobs are waiting.
bool supervise_continuations();

/// Whether a job is queued or running, on another thread than the caller's.
bool continuations_pending() noexcept;

}  // namespace rill::detail
