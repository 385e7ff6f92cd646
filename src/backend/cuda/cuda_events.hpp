#pragma once

#include <array>
#include <deque>
#include <mutex>
#include <vector>

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"

namespace rill::detail::cuda {

/// The pooled events behind a device's points. The context must be current for each call.
///
/// An event adds microseconds to a round trip, and a lane's last point needs none, since the stream can be asked. So
/// while a lane is waited for after each mark, its event is put off until something else comes.
class Events {
 public:
  void mark(Point point, CUstream stream);
  /// Call it before anything is put on the lane's stream.
  void before_command(int lane) {
    if (lanes_[lane].put_off.load(std::memory_order_relaxed) || lanes_[lane].drained.load(std::memory_order_relaxed))
      settle(lane);
  }
  void make_wait(CUstream stream, Point point);
  /// For what is on `other` now.
  void make_wait(CUstream stream, CUstream other);
  bool reached(Point point);

 private:
  struct Lane {
    CUstream stream = nullptr;
    std::deque<CUevent> events;  ///< Of the marks after those passed, less one that is put off.
    std::uint64_t passed = 0;
    std::atomic<bool> put_off{false};
    std::atomic<bool> drained{false};  ///< Its last mark was seen to be passed, and no command has come since.
    bool puts_off = false;             ///< The issuing thread's: it was drained when its latest commands began.
  };

  void settle(int lane);
  void record(Lane& lane);

  CUevent relay_ = nullptr;  ///< The issuing thread's. A wait keeps the record that it saw, so one event serves all.

  std::mutex mutex_;  ///< Guards what follows. Only the issuing thread takes events from the pool.
  std::array<Lane, max_lanes> lanes_;
  std::vector<CUevent> spare_;
};

}  // namespace rill::detail::cuda
