#include "runtime/task.hpp"

#include <boost/container/small_vector.hpp>

#include "runtime/activity.hpp"

namespace rill::detail {
namespace {

struct ReadyTasks {
  boost::container::small_vector<std::shared_ptr<Task>, 4> tasks;
  Busy busy;
  bool starting = false;
};

// A plain pointer, so that it still works in destructors that run after the thread's own.
[[gnu::tls_model("initial-exec")]] thread_local ReadyTasks* ready = nullptr;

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
  while (!ready->tasks.empty()) {
    for (auto& task : std::exchange(ready->tasks, {})) std::exchange(task, nullptr)->start();
  }
  delete std::exchange(ready, nullptr);
}

}  // namespace rill::detail
