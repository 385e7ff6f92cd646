#pragma once

#include <mutex>
#include <span>

#include "runtime/storage.hpp"

namespace rill::detail {

/// A kernel's use of a storage.
struct Touch {
  Storage* storage;
  Region region;
  std::uint32_t offset;  ///< Of the pointer among the argument bytes.
  Mode mode;
};

/// Appends the Ops of one call to a device's window, as one step for other threads. It is also the pass that places
/// elements: it adds the transfers that bring them to where an Op needs them.
///
/// Check everything first; once something has been appended, nothing may throw.
class Recorder {
 public:
  /// Takes the window's mutex. Throws if this thread may not queue Ops.
  Recorder(Engine& engine, const Origin& origin);

  Engine& engine() const noexcept { return *engine_; }

  /// Throws if a loan stands in the way. Every write passes through here, so it drops the storage's index check.
  void check(const Storage& storage, Mode mode) const {
    if (storage.host_writer || (storage.host_readers > 0 && mode != Mode::read)) refuse_lent();
    if (mode != Mode::read && storage.index_check) storage.index_check.reset();
  }

  void kernel(const Function& function, OpTraits traits, std::span<const std::byte> arguments, const Domain* domain,
              std::span<const Touch> touches);

  /// Between a host buffer and a contiguous region of a storage that is on the device.
  void download(const Storage& from, const Region& region, Buffer& to);
  void upload(Buffer& from, const Region& from_region, const Storage& to, const Region& region);

  /// `keep` is false if the elements are about to be overwritten.
  void move_to_device(Storage& storage, bool keep);
  void move_to_host(Storage& storage, bool keep);

  /// Adds a blocker to the task, which goes when it has its place among this device's Ops.
  void post(const std::shared_ptr<HostTask>& task);

  /// Releases the mutex. Follow it with commit().
  void unlock();
  /// Releases the mutex, and issues what is due. In sequential mode it waits for it too.
  void commit();

 private:
  [[noreturn]] void refuse_lent() const;
  void transfer(OpKind kind, Window::Use to, Window::Use from, ElementType type);

  Engine* engine_;
  Origin origin_;
  std::unique_lock<std::mutex> lock_;
  bool due_ = false;
};

}  // namespace rill::detail
