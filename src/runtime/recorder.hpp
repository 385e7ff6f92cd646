#pragma once

#include <mutex>
#include <rill/detail/scope.hpp>
#include <span>

#include "runtime/ready.hpp"
#include "runtime/storage.hpp"
#include "runtime/stream_state.hpp"

namespace rill::detail {

/// A kernel's use of a storage.
struct Touch {
  Storage* storage;
  Region region;
  std::uint32_t offset;  ///< Of the pointer among the argument bytes.
  Mode mode;
};

/// For an array that is not empty.
inline Touch touch_of(const Handle& array, std::uint32_t offset, Mode mode) {
  Storage* storage = Storage::of(array);
  return {storage, part_region_of(array), offset, mode};
}

/// What an Op may access beyond its touches.
enum class Reach : std::uint8_t {
  nothing,
  outside,     ///< Memory that is not Rill's.
  everything,  ///< That, and every array whose address is known outside.
};

/// Appends the Ops of one call to a device's window, as one step for other threads. It is also the pass that places
/// elements: it adds the transfers that bring them to where an Op needs them. It puts the Ops on the
/// scope's stream; while a graph is recorded, kernels go to that instead, and nothing else may be appended.
///
/// Check everything first; once something has been appended, nothing may throw.
class Recorder {
 public:
  /// Takes the window's mutex. Throws if this thread may not queue Ops.
  Recorder(Engine& engine, const Origin& origin, const Scope& scope = current_scope());

  Engine& engine() const noexcept { return *engine_; }
  bool recording() const noexcept { return recording_ != nullptr; }
  /// Whether a batch is waiting for commit().
  bool due() const noexcept { return engine_->window().has_closed(); }
  /// For the Ops that follow.
  void set_origin(const Origin& origin) noexcept { origin_ = origin; }

  /// Throws OutOfMemory if the whole arrays exceed the limit.
  void check_fit(std::span<const Touch> touches) const;
  /// Throws if a loan stands in the way.
  void check_loans(const Storage& storage, Mode mode) const {
    if (storage.returned) refuse_returned();
    if (storage.host_writer || (storage.host_readers > 0 && mode != Mode::read)) refuse_lent();
  }

  /// The same for a real use. Every write passes through here, so it drops the storage's index check.
  void check(const Storage& storage, Mode mode) const {
    check_loans(storage, mode);
    if (mode != Mode::read) return storage.note_write();
    if (storage.is_unwritten() && !storage.shadow && !recording()) refuse_unwritten();
  }

  /// Throws OutOfMemory, before it appends anything, if the kernel is no map and its arrays cannot fit at once.
  void kernel(const Function& function, OpTraits traits, std::span<const std::byte> arguments, const Domain* domain,
              std::span<const Touch> touches, Reach reach = Reach::nothing);

  /// Appends a kernel that does nothing but need these arrays on the device.
  void nothing(std::span<const Touch> touches);

  /// Between a host buffer and a contiguous region of a storage that is on the device.
  void download(const Storage& from, const Region& region, Buffer& to);
  void upload(Buffer& from, const Region& from_region, const Storage& to, const Region& region);

  /// `keep` is false if the elements are about to be overwritten.
  void move_to_device(Storage& storage, bool keep);
  void move_to_host(Storage& storage, bool keep);

  /// Adds a blocker to the task, which goes when it has its place among this device's Ops.
  void post(const std::shared_ptr<HostTask>& task);

  /// The same for a task that only reads, and only on this device. It does not end the open batch.
  void post_behind(const std::shared_ptr<HostTask>& task);
  /// A future that ends when what `choose` makes its task await has been written.
  template <class Choose>
  std::shared_ptr<FutureState> when_written(Choose choose) {
    const auto task = std::make_shared<ReadyTask>(origin_);
    auto future = task->take_ticket(1);
    choose(*task);
    post_behind(task);
    task->unblock();
    return future;
  }
  /// The same for one array.
  std::shared_ptr<FutureState> when_written(Buffer& buffer, const Region& region);
  /// Gives the task its place on the scope's stream, if there is one.
  void put_on_stream(HostTask& task);
  /// Makes the scope's stream wait for the tokens.
  void await(const Tokens& tokens);

  /// Releases the mutex. Follow it with commit().
  void unlock();
  /// Releases the mutex, and issues what is due. In sequential mode it waits for it too.
  void commit();

 private:
  using Uses = boost::container::small_vector<Window::Use, 16>;

  [[noreturn]] void refuse_lent() const;
  [[noreturn]] void refuse_returned() const;
  [[noreturn]] void refuse_unwritten() const;
  void append(const Function* function, OpTraits traits, std::span<const std::byte> arguments, const Domain* domain,
              Uses& uses);
  void transfer(OpKind kind, Window::Use to, Window::Use from, const Storage& storage);

  Engine* engine_;
  Origin origin_;
  StreamState* stream_;
  Recording* recording_;
  std::unique_lock<std::mutex> lock_;
  bool due_ = false;
};

}  // namespace rill::detail
