#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <span>

#include "plan/loop_finder.hpp"
#include "runtime/host_task.hpp"
#include "runtime/work.hpp"

namespace rill::detail {

class FutureState;

/// A wait for one array that has no task yet.
struct ReadyWait {
  std::shared_ptr<FutureState> future;
  Ref<Buffer> buffer;
  Region region;
  Origin origin;
};

/// A device's Ops that are not issued yet: the open batch, and before it closed batches and host tasks, in order.
/// Appending makes no driver call and, once warm, no allocation.
class Window {
 public:
  struct Use {
    Buffer* buffer;
    const Region* region;
    std::uint32_t offset;
    Mode mode;
  };

  /// One of the three.
  struct Item {
    std::unique_ptr<Work> work;
    std::shared_ptr<HostTask> task;
    std::vector<ReadyWait> waits;
  };

  /// Guards the window, and where the device's storages keep their elements. Taken after the issue mutex, if both are.
  std::mutex& mutex() noexcept { return mutex_; }

  // With the mutex held.

  void append(const Function* function, OpTraits traits, std::span<const std::byte> arguments, const Domain* domain,
              const Origin& origin, std::span<const Use> uses);
  /// Closes the open batch first.
  void post(std::shared_ptr<HostTask> task);
  /// For a task that only reads: it goes behind the open batch, which may still take Ops that do not delay it. So the
  /// work of many waiters goes out together.
  void post_behind(std::shared_ptr<HostTask> task);
  void post_behind(ReadyWait wait);
  void close();
  bool empty() const noexcept { return closed_.empty() && open_->empty(); }
  bool has_closed() const noexcept { return !closed_.empty(); }
  /// The oldest closed item, if there is one. `spent` is an empty Work, or null, whose memory can serve again.
  Item pop(std::unique_ptr<Work> spent);

  // For any thread.

  std::uint64_t ops_appended() const noexcept { return ops_appended_.load(std::memory_order_relaxed); }
  /// The number of the open batch, or 0 while it is empty.
  std::uint64_t open_batch() const noexcept { return open_batch_; }

 private:
  std::mutex mutex_;
  std::unique_ptr<Work> open_ = std::make_unique<Work>();
  std::unique_ptr<Work> spare_;
  std::deque<Item> closed_;
  std::vector<std::shared_ptr<HostTask>> behind_;
  std::vector<ReadyWait> waits_;
  LoopFinder loops_;
  std::uint64_t batch_number_ = 1;
  std::atomic<std::uint64_t> ops_appended_{0};
  std::atomic<std::uint64_t> open_batch_{0};
};

}  // namespace rill::detail
