#pragma once

// What concerns all devices at once: the list of them, the background thread, and the end of the process.

#include <cstdint>
#include <memory>

#include "base/message.hpp"

namespace rill::detail {

class Engine;

/// Keeps it until the process ends.
Engine& add_engine(std::unique_ptr<Engine> engine);

void flush_all();

/// Issues everything, and waits until all that is left waits for an outside event.
void settle();

/// With all that the devices have been given.
void write_out_the_trace();

/// There is a batch to issue, or a watch to poll, unless someone else does so first.
void wake_background();
/// The same, where there may be no device yet.
void start_background();

/// Exists while a host function runs on this thread.
class HostFunctionScope {
 public:
  /// The ticket of a capturable library call, which runs with its device's issue mutex held.
  static constexpr std::uint64_t capturable = ~std::uint64_t{0};

  explicit HostFunctionScope(std::uint64_t ticket) noexcept;
  HostFunctionScope(const HostFunctionScope&) = delete;
  HostFunctionScope& operator=(const HostFunctionScope&) = delete;
  ~HostFunctionScope();

  /// That of the running function, or 0.
  static std::uint64_t ticket() noexcept;

 private:
  std::uint64_t outer_;
};

/// Throws Error in a host function or a forked child.
void check_may_queue(const Origin& origin);
/// The same, and while a graph is being recorded.
void check_may_wait(const Origin& origin);

}  // namespace rill::detail
