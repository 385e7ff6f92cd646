#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

namespace rill::detail {

/// Something that others can wait for and that is not a point on a lane: a host function, a compile, Ops held back.
/// It is born with one blocker, which its maker removes with unblock() once it has added the others.
class Task : public std::enable_shared_from_this<Task> {
 public:
  Task() = default;
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  /// Keeps this from starting until `earlier` has finished. The caller must hold a blocker of this task.
  void follow(Task& earlier);
  void block() noexcept { ++blockers_; }

  /// May be called under a lock: a task that becomes ready starts in this thread's next start_ready_tasks().
  void unblock();
  /// Unblocks the followers.
  void finish();
  bool finished() const noexcept { return finished_; }
  int blockers() const noexcept { return blockers_; }

 protected:
  /// Called with no lock held, each time that the last blocker goes. Must not throw.
  virtual void start() { finish(); }

 private:
  friend void start_ready_tasks();

  std::atomic<int> blockers_{1};
  std::atomic<bool> finished_{false};
  std::mutex mutex_;  ///< Guards `followers_`, and setting `finished_`.
  std::vector<std::shared_ptr<Task>> followers_;
};

/// Call with no lock held. It iterates, so a long chain of tasks takes no stack.
void start_ready_tasks();

}  // namespace rill::detail
