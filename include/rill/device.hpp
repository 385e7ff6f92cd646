#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rill {
namespace detail {
class Engine;
}

struct DeviceInfo {
  std::string name;  ///< The product's name, such as "NVIDIA H200".
  std::uint64_t memory_bytes = 0;
  int processors = 0;        ///< Multiprocessors of a GPU, threads of a CPU.
  int capability_major = 0;  ///< The CUDA compute capability; 0 on other devices.
  int capability_minor = 0;
};

/// What a device has been given since the process began.
struct Statistics {
  std::uint64_t ops = 0;           ///< Kernel calls and copies issued.
  std::uint64_t replayed_ops = 0;  ///< Those that went out in a baked graph.
  std::uint64_t launches = 0;      ///< Kernels and copies that the Ops became.
  std::uint64_t plans = 0;         ///< Distinct windows of Ops that were planned.
  std::uint64_t bakes = 0;         ///< Graphs built.
  std::uint64_t kernels = 0;       ///< Distinct kernels compiled, or loaded from the cache.
};

/// Names a device. Cheap to copy, and valid until the process ends.
class Device {
 public:
  /// Takes "cpu", "cuda:N" or "sim:N"; without a number, 0. Throws DeviceError, with the reason, if it is not there.
  explicit Device(std::string_view name);
  explicit Device(detail::Engine& engine) noexcept : engine_(&engine) {}

  /// As the constructor takes it: "cuda:0".
  const std::string& name() const noexcept;
  /// The back end: "cpu", "cuda" or "sim".
  std::string_view kind() const noexcept;
  const DeviceInfo& info() const noexcept;
  Statistics statistics() const;

  detail::Engine& engine() const noexcept { return *engine_; }
  friend bool operator==(const Device&, const Device&) = default;

 private:
  detail::Engine* engine_;
};

/// The usable devices, best first. `sim` is not listed.
std::vector<Device> devices();

/// The device that RILL_DEVICE names, or else the first GPU, or else the CPU.
/// Throws DeviceError if that device is missing, or if the machine has a GPU that cannot be used.
Device default_device();

/// Starts all queued work, and does not wait for it.
void flush();

/// Waits for all work queued so far, by any thread. Then throws the oldest failure that nobody has read.
void sync();

}  // namespace rill
