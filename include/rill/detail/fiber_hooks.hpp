#pragma once

// What Rill needs of a fiber library, so that it need not link to one.

#include <atomic>
#include <chrono>
#include <memory>

namespace rill::detail {

using Deadline = std::chrono::steady_clock::time_point;

/// Where one fiber sleeps.
class Parker {
 public:
  virtual ~Parker() = default;
  /// Returns at once if unpark() was called since the last return.
  virtual void park(Deadline deadline) = 0;
  /// For any thread.
  virtual void unpark() = 0;

  std::atomic<bool> ended{false};  ///< Whether the wait that it serves needs no more waking.
};

struct FiberHooks {
  void (*yield)();
  std::shared_ptr<Parker> (*make_parker)();
  /// A pointer that each fiber has for itself. It starts as null.
  const void* (*local)();
  void (*set_local)(const void* value);
};

/// For the calling thread. The hooks must last as long as it does.
void enable_fibers(const FiberHooks& hooks);

}  // namespace rill::detail
