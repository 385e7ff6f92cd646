#include "backend/opencl/hardware.hpp"

#include <CL/cl_ext.h>
#include <fmt/format.h>

#include <algorithm>
#include <rill/error.hpp>

namespace rill::detail::opencl {
namespace {

/// Calls a clGet...IDs function.
template <class Id, class Get, class... Arguments>
std::vector<Id> list(const char* action, cl_int none, Get get, Arguments... arguments) {
  cl_uint count = 0;
  const cl_int status = get(arguments..., 0, nullptr, &count);
  if (status == none || (status == CL_SUCCESS && count == 0)) return {};
  check(status, action);
  std::vector<Id> ids(count);
  check(get(arguments..., count, ids.data(), nullptr), action);
  return ids;
}

Survey look() {
  Survey found;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const DeviceError& error) {
      found.troubles += (found.troubles.empty() ? "" : "; ") + std::string(error.what());
    }
  };
  attempt([&] {
    const auto platforms =
        list<cl_platform_id>("listing OpenCL's platforms", CL_PLATFORM_NOT_FOUND_KHR, api().clGetPlatformIDs);
    for (const cl_platform_id& platform : platforms) {
      attempt([&] {
        for (cl_device_id id : list<cl_device_id>("listing a platform's devices", CL_DEVICE_NOT_FOUND,
                                                  api().clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL))
          attempt([&] {
            found.devices.emplace_back(platform, id).info.platform = static_cast<int>(&platform - platforms.data());
          });
      });
    }
  });
  std::ranges::stable_sort(found.devices, {}, &Hardware::is_processor);
  return found;
}

}  // namespace

Hardware::Hardware(cl_platform_id platform_id, cl_device_id device_id) : platform(platform_id), id(device_id) {
  const auto ask = [&]<class T>(T, cl_device_info what) { return query<T>(api().clGetDeviceInfo, id, what); };
  const auto text = [&](cl_device_info what) { return ask(std::string(), what); };
  info.name = text(CL_DEVICE_NAME);
  const std::string version = text(CL_DEVICE_VERSION);
  const std::string extensions = text(CL_DEVICE_EXTENSIONS);
  const auto require = [&](bool holds, const char* otherwise) {
    if (!holds) throw DeviceError(fmt::format("{} {}", info.name, otherwise));
  };
  require(!version.starts_with("OpenCL 1.0") && !version.starts_with("OpenCL 1.1"), "is older than OpenCL 1.2");
  require(ask(cl_bool(), CL_DEVICE_AVAILABLE) != 0, "is not available");
  require(ask(cl_bool(), CL_DEVICE_COMPILER_AVAILABLE) != 0, "has no compiler");
  require(ask(cl_uint(), CL_DEVICE_ADDRESS_BITS) == 64, "has no 64-bit addresses");
  require(ask(cl_bool(), CL_DEVICE_ENDIAN_LITTLE) != 0, "is big-endian");
  require(text(CL_DEVICE_PROFILE) == "FULL_PROFILE" || extensions.contains("cles_khr_int64"), "has no 64-bit integers");

  info.memory_bytes = ask(cl_ulong(), CL_DEVICE_GLOBAL_MEM_SIZE);
  info.processors = static_cast<int>(ask(cl_uint(), CL_DEVICE_MAX_COMPUTE_UNITS));
  identity =
      fmt::format("{}\n{}\n{}\n{}\n{}", query<std::string>(api().clGetPlatformInfo, platform, CL_PLATFORM_VERSION),
                  info.name, version, text(CL_DRIVER_VERSION), extensions);
  is_processor = (ask(cl_device_type(), CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) == 0;
  rounds_correctly =
      (ask(cl_device_fp_config(), CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  features = {extensions.contains("cl_khr_fp64"), extensions.contains("cl_khr_int64_base_atomics")};
  most_block_bytes = ask(cl_ulong(), CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  local_bytes = ask(cl_ulong(), CL_DEVICE_LOCAL_MEM_SIZE);
  constant_bytes = ask(cl_ulong(), CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
  parameter_bytes = ask(std::size_t(), CL_DEVICE_MAX_PARAMETER_SIZE);
  most_threads = ask(std::size_t(), CL_DEVICE_MAX_WORK_GROUP_SIZE);
  most_block = ask(std::vector<std::size_t>(), CL_DEVICE_MAX_WORK_ITEM_SIZES);
  most_block.resize(3, 1);
}

const Survey& survey() {
  static const auto* const found = new Survey(look());
  return *found;
}

cl_context Context::get() {
  const std::lock_guard lock(mutex_);
  const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM,
                                                        reinterpret_cast<cl_context_properties>(hardware.platform), 0};
  if (context_ == nullptr)
    context_ =
        make_checked("opening the device", api().clCreateContext, properties.data(), 1, &hardware.id, nullptr, nullptr);
  return context_;
}

cl_command_queue Context::service() {
  std::call_once(opened_, [&] { service_ = new_queue(); });
  return service_;
}

cl_command_queue Context::new_queue(cl_command_queue_properties properties) {
  return make_checked("creating a queue", api().clCreateCommandQueue, get(), hardware.id, properties);
}

}  // namespace rill::detail::opencl
