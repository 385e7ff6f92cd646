#include <rill/sim.hpp>

#include "backend/sim/sim.hpp"
#include "runtime/engine.hpp"

namespace rill::sim {
namespace {

/// Calls made before a control are issued before it takes effect, whatever the timing.
detail::SimBackend& backend_of(Device device) {
  auto* backend = dynamic_cast<detail::SimBackend*>(&device.engine().backend());
  if (backend == nullptr) throw DeviceError("rill::sim controls a sim device, not " + device.name());
  device.engine().flush();
  return *backend;
}

}  // namespace

void seed(Device device, std::uint64_t value) { backend_of(device).seed(value); }

void fail_allocations(Device device, std::uint64_t count, std::uint64_t after) {
  backend_of(device).refuse_allocations({count, after});
}

void set_capacity(Device device, std::uint64_t size_bytes) { backend_of(device).set_capacity(size_bytes); }

void fail_launches(Device device, std::uint64_t count, std::uint64_t after) {
  backend_of(device).refuse_launches({count, after});
}

void fault(Device device) { backend_of(device).fault(); }

}  // namespace rill::sim
