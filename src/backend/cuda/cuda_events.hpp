#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <mutex>
#include <vector>

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"

namespace rill::detail::cuda {

/// The pooled events behind a device's points. The context must be current for each call.
///
/// An event adds microseconds to a launch or a round trip, and a lane's last point needs none, since the stream can be
/// asked. So while a lane is waited for after each mark, its event is put off until something else comes. Among brief
/// commands it is put off a few times more, and one event then serves several marks.
class Events {
 public:
  void mark(Point point, CUstream stream);
  /// Call it before anything is put on the lane's stream.
  void before_command(int lane, bool brief);
  void make_wait(CUstream stream, Point point);
  /// For what is on `other` now.
  void make_wait(CUstream stream, CUstream other);
  bool reached(Point point);

 private:
  struct Recorded {
    std::uint64_t count;  ///< The last mark that it comes after.
    CUevent event;
  };

  struct Lane {
    CUstream stream = nullptr;
    std::deque<Recorded> events;  ///< Those that are not known to be passed.
    std::uint64_t passed = 0;
    std::atomic<std::uint64_t> put_off{0};  ///< Its last mark, if that has no event and is not passed.
    std::atomic<bool> drained{false};       ///< Its last mark was seen to be passed, and no command has come since.

    // The issuing thread's.
    bool puts_off = false;  ///< The next mark.
    int delays = 0;         ///< The commands that have overtaken the event.

    /// The first event that comes after the mark, or null.
    const Recorded* after(std::uint64_t count) const;
  };

  void record(Lane& lane);

  CUevent relay_ = nullptr;  ///< The issuing thread's. A wait keeps the record that it saw, so one event serves all.

  std::mutex mutex_;  ///< Guards what follows. Only the issuing thread takes events from the pool.
  std::array<Lane, max_lanes> lanes_;
  std::vector<CUevent> spare_;
};

}  // namespace rill::detail::cuda
