#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "runtime/recorder.hpp"

namespace rill::detail {

/// Brings the arrays of one host task to the host.
///
/// Memory that the host can use is used in place. Otherwise an array that is written whole moves to the host until a
/// kernel next needs it, and anything else is staged: only its own elements are copied out, and back if it is written.
/// A staged array that is only read is a snapshot, so later Ops do not wait for the task.
/// An array that is borrowed or too large for its device is used in its host copy.
/// Foreign memory is always staged, so that it is up to date after the task and its gaps are left alone.
class HostAccess {
 public:
  /// How the task sees an array.
  struct Placed {
    Handle layout;  ///< Without a storage.
    std::size_t claim = 0;
    std::size_t element_bytes = 0;  ///< 0 if the array is empty, and there is no claim.

    bool direct = false;  ///< The claim is on the device's own memory, unless the elements are away.

    bool is_on_device(const HostTask& task) const { return direct && !task.claim(claim).host; }
    /// Of the first element, once the task has acquired its buffers.
    std::byte* address(const HostTask& task) const {
      return element_bytes == 0 ? nullptr : task.claim(claim).address + layout.offset * element_bytes;
    }
  };

  /// `snapshots` asks for them even where the host could read in place.
  HostAccess(const Origin& origin, bool snapshots) : origin_(origin), snapshots_(snapshots) {}

  /// `direct` is for a task that only copies: if the elements are worth it, they stay in the device's memory.
  void add(const Handle& array, Mode mode, bool direct = false);

  /// Checks the arrays, and locks their devices' windows until commit().
  void lock();
  /// Appends what the task needs, and gives it its claims. Returns the arrays' places, in the order of add().
  std::vector<Placed> place(HostTask& task);
  /// Orders the task on the scope's stream.
  void put_on_stream(HostTask& task);
  /// `behind` lets the open batch stay open, if the task writes nothing.
  void post(const std::shared_ptr<HostTask>& task, bool behind = false);
  /// Appends the copies back, to follow the task. The windows may have been released and locked again since place().
  void write_back();
  void commit();

  /// Locks the windows with no check.
  void relock();
  const Origin& origin() const noexcept { return origin_; }
  std::size_t staged_bytes() const noexcept { return staged_bytes_; }

 private:
  struct Entry {
    Handle array;
    Mode mode;
    bool direct;
    Ref<Buffer> staged;
    bool in_host_copy = false;
    Handle original;  ///< The foreign elements, if `array` is a stand-in for them.
  };

  Recorder& recorder_for(const Storage& storage);
  bool must_share(const Entry& entry) const;
  std::uint64_t bytes_to_stage(const Entry& entry) const;
  void check_pinned_room(const Entry& entry) const;
  bool uses_host_copy(const Entry& entry) const;
  void use_stand_ins();
  Placed stage(Entry& entry, HostTask& task);

  Origin origin_;
  bool snapshots_;
  boost::container::small_vector<Entry, 2> arrays_;
  boost::container::small_vector<Recorder, 1> recorders_;
  std::size_t staged_bytes_ = 0;
};

/// Calls `take` with the byte offset and the length of each contiguous run of a layout that is not empty, in order.
void for_each_run(const Handle& layout, std::size_t element_bytes,
                  const std::function<void(std::size_t, std::int64_t)>& take);

/// Queues a copy between arrays of one shape on different devices.
void copy_through_host(const Handle& from, const Handle& to, const Origin& origin);

/// Throws ShapeError unless the array has `count` elements.
void check_count(const Handle& array, std::size_t count, const Origin& origin);

}  // namespace rill::detail
