#pragma once

#include <rill/device.hpp>

namespace rill::test {

/// Limits a device's memory for as long as it exists.
class MemoryLimit {
 public:
  MemoryLimit(Device device, std::uint64_t size_bytes) : device_(device), before_(device.memory().limit) {
    device.set_memory_limit(size_bytes);
  }
  MemoryLimit(const MemoryLimit&) = delete;
  MemoryLimit& operator=(const MemoryLimit&) = delete;
  ~MemoryLimit() { device_.set_memory_limit(before_); }

 private:
  Device device_;
  std::uint64_t before_;
};

}  // namespace rill::test
