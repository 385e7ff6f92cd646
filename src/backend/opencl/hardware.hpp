#pragma once

#include <array>
#include <mutex>
#include <rill/device.hpp>

#include "backend/opencl/api.hpp"
#include "clc/clc.hpp"

namespace rill::detail::opencl {

/// An OpenCL device that Rill can use.
struct Hardware {
  /// Throws DeviceError, with the reason, for one that it cannot.
  Hardware(cl_platform_id platform_id, cl_device_id device_id);

  cl_platform_id platform;
  cl_device_id id;
  DeviceInfo info;
  std::string identity;  ///< All that decides what its compiler makes.
  bool is_processor = false;
  bool rounds_correctly = false;  ///< It can, in a float's quotient and square root.
  clc::Features features;
  std::uint64_t most_block_bytes = 0;
  std::uint64_t local_bytes = 0;
  std::uint64_t constant_bytes = 0;
  std::size_t parameter_bytes = 0;
  std::size_t most_threads = 0;
  std::vector<std::size_t> most_block;
};

struct Survey {
  std::vector<Hardware> devices;  ///< GPUs first, CPUs last.
  std::string troubles;           ///< Why any others were left out.
};

/// Looks once. A platform or device that fails costs only itself.
const Survey& survey();

/// A device's context, which is made when it is first needed, and lasts until the process ends with its queues.
class Context {
 public:
  explicit Context(const Hardware& device) : hardware(device) {}

  cl_context get();
  cl_command_queue new_queue(cl_command_queue_properties properties = 0);
  /// A queue that all threads share, for commands that they wait for at once.
  cl_command_queue service();

  const Hardware& hardware;

 private:
  std::mutex mutex_;  ///< Guards `context_`.
  cl_context context_ = nullptr;
  std::once_flag opened_;
  cl_command_queue service_ = nullptr;
};

}  // namespace rill::detail::opencl
