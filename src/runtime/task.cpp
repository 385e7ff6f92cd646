#include "runtime/task.hpp"

#include <deque>

#include "runtime/activity.hpp"

namespace rill::detail {
namespace {

struct ReadyTasks {
  std::deque<std::shared_ptr<Task>> tasks;
  Busy busy;
  bool starting = false;
};

// A plain pointer, so that it still works in destructors that run after the thread's own.
thread_local ReadyTasks* ready = nullptr;

}  // namespace

void Task::follow(Task& earlier) {
  const std::lock_guard lock(earlier.mutex_);
  if (earlier.finished_ || &earlier == this) return;
  if (!earlier.followers_.empty() && earlier.followers_.back().get() == this) return;
  block();
  earlier.followers_.push_back(shared_from_this());
}

void Task::unblock() {
  if (--blockers_ > 0) return;
  if (ready == nullptr) ready = new ReadyTasks;
  ready->tasks.push_back(shared_from_this());
}

void Task::finish() {
  std::vector<std::shared_ptr<Task>> followers;
  {
    const std::lock_guard lock(mutex_);
    finished_ = true;
    followers.swap(followers_);
  }
  for (const auto& follower : followers) follower->unblock();
}

void start_ready_tasks() {
  if (ready == nullptr || ready->starting) return;
  ready->starting = true;
  for (; !ready->tasks.empty(); ready->tasks.pop_front()) ready->tasks.front()->start();
  delete std::exchange(ready, nullptr);
}

}  // namespace rill::detail
