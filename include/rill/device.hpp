#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <rill/error.hpp>
#include <rill/foreign_stream.hpp>
#include <rill/future.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace rill {
namespace detail {
class Engine;
}

class Graph;
class Stream;

/// Where a device has a choice, it starts the kernels of higher priority first.
enum class Priority : std::uint8_t { normal, high, highest };

struct DeviceInfo {
  std::string name;  ///< The product's name, such as "NVIDIA H200".
  std::uint64_t memory_bytes = 0;
  int processors = 0;        ///< Multiprocessors of a GPU, threads of a CPU.
  int capability_major = 0;  ///< The CUDA compute capability; 0 on other devices.
  int capability_minor = 0;
  int platform = 0;  ///< The place of an OpenCL device's driver among the machine's.
};

/// What a device has been given since the process began.
struct Statistics {
  std::uint64_t ops = 0;           ///< Kernel calls and copies issued.
  std::uint64_t replayed_ops = 0;  ///< Those that went out in a baked graph.
  std::uint64_t tiled_ops = 0;     ///< Those that ran tile by tile, on data in the host's memory.
  std::uint64_t launches = 0;      ///< Kernels and copies that the Ops became.
  std::uint64_t plans = 0;         ///< Distinct windows of Ops that were planned.
  std::uint64_t bakes = 0;         ///< Graphs built.
  std::uint64_t kernels = 0;       ///< Distinct kernels compiled, or loaded from the cache.
};

/// In bytes.
struct MemoryUse {
  std::uint64_t used = 0;    ///< By arrays and tiles.
  std::uint64_t peak = 0;    ///< The most that has been used.
  std::uint64_t pooled = 0;  ///< Free, and kept for later arrays.
  std::uint64_t limit = 0;
  std::uint64_t on_host = 0;    ///< Ordinary host memory for arrays that were evicted, or are too large.
  std::uint64_t pinned = 0;     ///< Used or pooled.
  std::uint64_t evictions = 0;  ///< A count.
};

/// Names a device. Cheap to copy, and valid until the process ends.
class Device {
 public:
  /// Takes "cpu", "cuda:N", "opencl:N" or "sim:N"; without a number, 0. Throws DeviceError, with the reason, if it is
  /// not there.
  explicit Device(std::string_view name);
  explicit Device(detail::Engine& engine) noexcept : engine_(&engine) {}

  /// As the constructor takes it: "cuda:0".
  const std::string& name() const noexcept;
  /// The back end: "cpu", "cuda", "opencl" or "sim"; or "remote", for a device of another rank.
  std::string_view kind() const noexcept;
  const DeviceInfo& info() const noexcept;
  Statistics statistics() const;

  MemoryUse memory() const;
  /// Takes the place of RILL_MEMORY_LIMIT, up to the device's memory. It evicts what is over, and so may wait.
  void set_memory_limit(std::uint64_t size_bytes) const;
  /// Waits for the last uses of the pooled memory, pinned memory too, and gives it back to the system.
  void trim() const;

  /// The stream of that name, which is made at the first call and lasts as long as the process.
  /// Throws Error if it exists with another priority than the one given.
  Stream stream(std::string_view name, std::optional<Priority> priority = {}, CallSite site = CallSite::here()) const;
  /// The same for the streams 0 to `count` - 1 of a name. stream() gives the first.
  std::vector<Stream> streams(std::string_view name, int count, std::optional<Priority> priority = {},
                              CallSite site = CallSite::here()) const;
  /// Throws Error, listing the streams, unless this one has been made.
  Stream find_stream(std::string_view name, int index = 0, CallSite site = CallSite::here()) const;
  /// A stream that keeps in step with another library's, which must outlive its uses. Each call on it follows what is
  /// on `foreign`, is submitted before it returns, and is followed by what is put on `foreign` later.
  Stream wrap(ForeignStream foreign, Priority priority = Priority::normal, CallSite site = CallSite::here()) const;

  /// Calls `calls` now, and keeps the Ops that it makes instead of queueing them. They are checked as usual.
  /// A wait for an array, a stream or sync() in there throws Error.
  Graph record(const std::function<void()>& calls, CallSite site = CallSite::here()) const;

  detail::Engine& engine() const noexcept { return *engine_; }
  friend bool operator==(const Device&, const Device&) = default;

 private:
  detail::Engine* engine_;
};

/// The usable devices, best first. `sim` is not listed.
std::vector<Device> devices();

struct DeviceQuery {
  std::string kind;          ///< "cuda", "opencl" or "cpu"; empty for any.
  int capability_major = 0;  ///< The least CUDA compute capability.
  int capability_minor = 0;
};

/// Those of devices() that fit. The search, which may have to start a driver, runs in the background.
Future<std::vector<Device>> find_devices(DeviceQuery query = {}, CallSite site = CallSite::here());

/// The device that RILL_DEVICE names, or else the first GPU, or else the CPU.
/// Throws DeviceError if that device is missing, or if the machine has a GPU that cannot be used.
Device default_device();

/// Starts all queued work, and does not wait for it.
void flush();

/// Waits for all work queued so far, by any thread. Then throws the oldest failure that nobody has read.
void sync(CallSite site = CallSite::here());

}  // namespace rill
