#pragma once

#include <cstdint>
#include <rill/device.hpp>

/// Controls of the `sim` device, for tests. Each throws DeviceError on another device.
namespace rill::sim {

/// Restarts the random order in which the device runs its lanes.
void seed(Device device, std::uint64_t value);

/// Lets `after` allocations succeed, then fails `count` of them. A count of 0 calls that off.
void fail_allocations(Device device, std::uint64_t count, std::uint64_t after = 0);

/// Makes the device full at this many bytes, whatever its limit says, as other users of a GPU do.
void set_capacity(Device device, std::uint64_t size_bytes);

/// Lets `after` launches succeed, then refuses `count` of them. A count of 0 calls that off.
void fail_launches(Device device, std::uint64_t count, std::uint64_t after = 0);

/// Breaks the device for good, as a stray write breaks a GPU.
void fault(Device device);

}  // namespace rill::sim
