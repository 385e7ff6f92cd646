#include "runtime/ready.hpp"

#include <algorithm>

namespace rill::detail {
namespace {

/// Null if the wait needs a task as well, or may meet a failure of its own.
const Points* points_alone(const ReadyWait& wait) {
  const Buffer& buffer = *wait.buffer;
  bool follows_a_task = false;
  buffer.conflicts(wait.region, Mode::read, [&](Task&) { follows_a_task = true; });
  return follows_a_task || buffer.marked() || buffer.block() == nullptr ? nullptr : &buffer.block()->writes;
}

}  // namespace

void ReadyTask::begin() {
  if (const FailurePtr failure = acquire()) return end_all(failure);
  finish();  // It has its points, so later writes need not wait for it.
  watch_devices([this](const FailurePtr& fault) { end_all(fault); });
}

void ReadyTask::end_all(const FailurePtr& failure) {
  release(failure);
  complete(nullptr, failure);
  for (const auto& future : std::exchange(others_, {})) future->complete(nullptr, failure);
  give_up_ticket();
}

void enter_waits(Engine& engine, std::vector<ReadyWait> waits) {
  std::shared_ptr<ReadyTask> task;
  const Points* shared = nullptr;
  for (ReadyWait& wait : waits) {
    const Points* points = points_alone(wait);
    if (shared != nullptr && points != nullptr && std::ranges::equal(*shared, *points)) {
      task->also_end(std::move(wait.future));
      continue;
    }
    shared = wait.region.whole() ? points : nullptr;  // A write to the rest of the buffer could put its points off.
    task = std::make_shared<ReadyTask>(wait.origin);
    task->take_ticket_for(std::move(wait.future));
    task->await(*wait.buffer, wait.region);
    task->enter(engine);  // It starts once the mutex is released.
  }
}

}  // namespace rill::detail
