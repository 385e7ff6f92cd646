#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <thread>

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

/// A device's Ops that are not issued yet: open batches, and before them closed batches and host tasks, in order.
/// Appending makes no driver call and, once warm, no allocation.
///
/// Each thread has an open batch of its own, so that its loop meets the same Plans however the threads interleave.
/// No two open batches share a buffer, so they may close in any order: an Op joins the one that has its buffers.
/// Where memory may run short, all threads share one, since a dropped array must go before a later one comes.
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

  explicit Window(const Engine& engine) : engine_(engine) {}

  /// Guards the window, and where the device's storages keep their elements. Taken after the issue mutex, if both are.
  std::mutex& mutex() noexcept { return mutex_; }

  // With the mutex held.

  void append(const Function* function, OpTraits traits, std::span<const std::byte> arguments, const Domain* domain,
              const Origin& origin, std::span<const Use> uses);
  /// First closes the caller's open batch, and those that have the task's buffers.
  void post(std::shared_ptr<HostTask> task);
  /// For a task that only reads: it goes behind the open batch, which may still take Ops that do not delay it. So the
  /// work of many waiters goes out together.
  void post_behind(std::shared_ptr<HostTask> task);
  void post_behind(ReadyWait wait);
  void close_all();
  /// Closes those that have not grown since the window had `ops` Ops, while another has. Returns whether there were
  /// any.
  bool close_neglected(std::uint64_t ops);
  bool empty() const noexcept { return closed_.empty() && open_.empty(); }
  bool has_closed() const noexcept { return !closed_.empty(); }
  /// The oldest closed item, if there is one. `spent` is an empty Work, or null, whose memory can serve again.
  Item pop(std::unique_ptr<Work> spent);

  // For any thread.

  std::uint64_t ops_appended() const noexcept { return ops_appended_.load(std::memory_order_relaxed); }
  /// The number of the oldest open batch, or 0 if there is none.
  std::uint64_t oldest_open() const noexcept { return oldest_open_; }
  int open_count() const noexcept { return open_count_.load(std::memory_order_relaxed); }

 private:
  /// A series of batches, as a rule one thread's.
  struct Strand {
    std::uint64_t index;
    LoopFinder loops{};
    std::uint64_t serial = 0;  ///< Of its last Op.

    // Of its open batch.
    std::uint64_t number = 0;  ///< 0 if it has none. It leaves `index` when divided by `most_strands`.
    std::thread::id opener{};
    std::uint64_t grew_at = 0;  ///< The window's count of Ops then.
    std::unique_ptr<Work> work{};
    std::vector<Item> behind{};
  };
  static constexpr std::size_t most_strands = 16;

  Strand* holder_of(const Buffer& buffer);
  Strand* callers_own();
  template <class Users>
  Strand* open_strand_for(const Users& users);
  Strand& spare_strand(std::span<const Use> uses);
  void open(Strand& strand);
  void close(Strand& strand);

  const Engine& engine_;
  std::mutex mutex_;
  std::deque<Strand> strands_;
  boost::container::small_vector<Strand*, most_strands> open_;  ///< Oldest first.
  std::vector<std::unique_ptr<Work>> spares_;
  std::deque<Item> closed_;
  std::uint64_t batches_opened_ = 0;
  std::atomic<std::uint64_t> ops_appended_{0};
  std::atomic<std::uint64_t> oldest_open_{0};
  std::atomic<int> open_count_{0};
};

}  // namespace rill::detail
