#pragma once

#include <memory>
#include <rill/device.hpp>
#include <rill/future.hpp>

namespace rill {
namespace detail {
class Recording;
}

/// The Ops that Device::record() kept, with their scalars, and with their arrays, which it keeps alive.
/// Copies share it, and any thread may launch them.
class Graph {
 public:
  explicit Graph(std::shared_ptr<const detail::Recording> recording) noexcept : recording_(std::move(recording)) {}

  /// Queues the Ops again, as if their calls were made now: they see the arrays' present elements, and depend on other
  /// work as usual. The future ends when they have, and has the failure of any that it wrote or ran.
  Future<> launch(CallSite site = CallSite::here()) const;

 private:
  std::shared_ptr<const detail::Recording> recording_;
};

}  // namespace rill
