#pragma once

#include <array>
#include <deque>
#include <mutex>
#include <vector>

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"

namespace rill::detail::cuda {

/// The pooled events behind a device's points. The context must be current for each call.
class Events {
 public:
  void record(Point point, CUstream stream);
  void make_wait(CUstream stream, Point point);
  /// For what is on `other` now.
  void make_wait(CUstream stream, CUstream other);
  bool reached(Point point);

 private:
  struct Lane {
    std::deque<CUevent> events;  ///< Of the marks after those passed.
    std::uint64_t passed = 0;
  };

  /// Null if the point is known to be passed.
  CUevent find(Point point);

  CUevent relay_ = nullptr;  ///< The issuing thread's. A wait keeps the record that it saw, so one event serves all.

  std::mutex mutex_;  ///< Guards what follows. Only the issuing thread takes events from the pool.
  std::array<Lane, max_lanes> lanes_;
  std::vector<CUevent> spare_;
};

}  // namespace rill::detail::cuda
