#pragma once

// Waits for elements to have been written. They take no thread.

#include <vector>

#include "runtime/future_task.hpp"
#include "runtime/window.hpp"

namespace rill::detail {

/// Ends when what it claims has been written.
class ReadyTask final : public FutureTask {
 public:
  using FutureTask::FutureTask;

  void await(Buffer& buffer, const Region& region = {}) { add_claim(buffer, region, Mode::read, Where::nowhere); }
  /// Has another future end right after its own. Call it before the task starts.
  void also_end(std::shared_ptr<FutureState> future) { others_.push_back(std::move(future)); }

 private:
  void begin() override;
  void end_all(const FailurePtr& failure);

  std::vector<std::shared_ptr<FutureState>> others_;
};

/// Gives the waits their place among the device's Ops. Neighbours that need only the same points of the device share
/// one task, as the waiters behind a graph do. Call with the issue mutex held.
void enter_waits(Engine& engine, std::vector<ReadyWait> waits);

}  // namespace rill::detail
