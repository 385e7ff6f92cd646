#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "base/spin.hpp"
#include "runtime/executor.hpp"
#include "runtime/outside.hpp"
#include "runtime/window.hpp"

namespace rill::detail {

/// One device, with its window, executor and memory. It lasts until the process ends.
///
/// Whichever thread closes a batch issues it, under the issue mutex. That guards the executor, the lanes and the
/// buffers. It is never held for a compile. docs/architecture.md lists the waits and calls that it is held for.
class Engine {
 public:
  /// The machine's `of_its_kind` devices share the default bound on pinned memory.
  Engine(std::string name, std::string_view kind, std::unique_ptr<Backend> backend, int of_its_kind = 1);

  const std::string& name() const noexcept { return name_; }
  std::string_view kind() const noexcept { return kind_; }
  Backend& backend() noexcept { return *backend_; }
  Lanes& lanes() noexcept { return lanes_; }
  Window& window() noexcept { return window_; }
  Executor& executor() noexcept { return executor_; }
  Outside& outside() noexcept { return outside_; }
  Pool& pool(Space space) noexcept {
    return space == Space::host && backend_->traits().own_memory ? host_pool_ : device_pool_;
  }

  bool is_crowded() const noexcept { return device_pool_.is_crowded() || host_pool_.is_crowded(); }

  template <class Action>
  auto with_issue_lock(Action action) {
    const std::lock_guard lock(issue_mutex_);
    return action();
  }

  Ref<Buffer> make_buffer(Space space, std::int64_t elements, std::size_t element_bytes) {
    return Ref(new Buffer(*this, pool(space), elements, element_bytes));
  }
  Ref<Buffer> make_token();

  /// Calls `action` with the lanes and the issue mutex held, and gives its errors their origin.
  template <class Action>
  void with_lanes(const Origin& origin, Action action) {
    blaming(origin, [&] { with_issue_lock([&] { action(lanes_); }); });
  }
  /// Whether the device's work and the stream have to be ordered. Throws Error for a number that no stream has.
  bool needs_handshake(ForeignStream stream, const Origin& origin) const;
  /// Throws DeviceError unless the device's addresses may be handed out or taken in.
  void check_addresses(const Origin& origin) const;

  /// Ordinary host memory for a buffer that is away. Throws OutOfMemory.
  std::shared_ptr<void> allocate_away(std::size_t size_bytes);
  /// The most that one array may have.
  std::uint64_t largest_array_bytes() const;
  std::atomic<std::uint64_t> away_bytes{0};
  std::atomic<std::uint64_t> evictions{0};

  /// Tasks that hold some of the device's memory for now, and will finish by themselves. Whoever finds no room waits
  /// for those before giving up. Call with the issue mutex held.
  void add_holder(std::shared_ptr<Task> task);
  std::vector<Task*> holders();

  std::unique_ptr<Channel> take_channel();
  void keep_channel(std::unique_ptr<Channel> channel);

  /// Calls `bind` with the issue mutex held, at a moment when no mover has the buffer, and again for as long as a lack
  /// of memory may pass.
  template <class Bind>
  void with_buffer_at_rest(Buffer& buffer, Bind bind) {
    for (std::shared_ptr<Task> busy;; wait_for_task(*busy)) {
      const std::lock_guard lock(issue_mutex_);
      busy = buffer.mover;
      if (busy && !busy->finished()) continue;
      try {
        ++device_pool_.clock;
        return bind();
      } catch (const OutOfMemory&) {
        const std::vector<Task*> others = holders();
        if (others.empty()) throw;
        busy = others.front()->shared_from_this();
      }
    }
  }

  using Reserved = std::shared_ptr<std::byte>;
  /// Gives a buffer its memory now, so that a lack of it is the caller's to hear of. Returns its address.
  /// If `idle`, the buffer is new, and the host may write to it at once. It stays there for as long as the
  /// result.
  Reserved reserve(Buffer& buffer, bool idle, const Origin& origin);

  /// Issues the closed batches, and holds the caller back if too much is in flight.
  void issue_and_throttle();
  /// Whether batches went out with no caller held back for them.
  bool has_debts() const noexcept { return unthrottled_batches_.load(std::memory_order_relaxed) > 16; }
  /// Issues all that has been appended.
  void flush();
  /// Waits for all that has been issued.
  void drain();

  /// For the background thread, at intervals: issues a batch that the program has stopped adding to, or that an idle
  /// device is waiting for. Returns whether the program is active.
  bool tick();
  /// The task may wait long for others, and is to be told if the device is lost meanwhile. Call with the issue mutex
  /// held.
  void note_blocked(const std::shared_ptr<HostTask>& task);

 private:
  /// Returns what a caller should wait for, if it is one that may.
  Points issue(bool throttled);
  Points last_marks();
  static void wait_for_task(const Task& task);
  void issue_neglected();
  bool look_for_a_fault();

  const std::string name_;
  const std::string_view kind_;
  const std::unique_ptr<Backend> backend_;
  Lanes lanes_;
  Pool device_pool_;
  Pool host_pool_;
  Window window_{*this};
  EagerMutex issue_mutex_;
  Executor executor_;
  Outside outside_;
  std::vector<std::shared_ptr<Task>> holders_;  ///< Guarded by the issue mutex.
  std::mutex channel_mutex_;                    ///< Guards `channels_`.
  std::vector<std::unique_ptr<Channel>> channels_;
  std::vector<std::weak_ptr<HostTask>> blocked_;  ///< Guarded by the issue mutex.
  std::atomic<bool> any_blocked_{false};
  std::atomic<int> unthrottled_batches_{0};
  std::atomic<int> callers_{0};  ///< Threads in issue_and_throttle. Their silence does not mean that they have stopped.

  struct {
    std::uint64_t ops = 0;
    std::uint64_t batch = 0;
    int age = 0;
    unsigned count = 0;
  } last_tick_;
  struct {
    std::uint64_t batch = 0;
    std::uint64_t ops = 0;
  } last_look_;
};

}  // namespace rill::detail
