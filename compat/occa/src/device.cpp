// Modes, and the properties of a device.

#include <strings.h>

#include <cstdlib>
#include <iostream>

#include "state.hpp"

namespace occa {
namespace detail {
namespace {

/// The mode as OCCA spells it, or empty if it is not supported.
std::string known_mode(const std::string& name) {
  for (const char* mode : {"Serial", "OpenMP", "CUDA", "OpenCL"}) {
    if (strcasecmp(mode, name.c_str()) == 0) return mode;
  }
  return "";
}

bool simulated() { return env::var("RILL_DEVICE").starts_with("sim"); }

std::vector<rill::Device> devices_of(const char* kind) {
  return guarded([&] { return rill::find_devices({.kind = kind}).get(); });
}

/// OCCA counts OpenCL's devices within their platform.
std::vector<rill::Device> platform_devices(const json& props) {
  std::vector<rill::Device> all = devices_of("opencl");
  std::erase_if(all, [&](const rill::Device& device) { return device.info().platform != props.get("platform_id", 0); });
  return all;
}

std::string device_name(const std::string& mode, const json& props) {
  const int index = props.get("device_id", 0);
  if (mode == "CUDA") return (simulated() ? "sim:" : "cuda:") + std::to_string(index);
  if (mode != "OpenCL") return "cpu";
  const std::vector<rill::Device> all = platform_devices(props);
  if (index < 0 || index >= std::ssize(all)) {
    fail("device: the device_id is ", index, ", but OpenCL's platform ", props.get("platform_id", 0), " has ",
         all.size(), " that Rill can use; see `rill info`");
  }
  return all[index].name();
}

json for_mode(const std::string& mode, const json& props) {
  json result = props + props["modes"][mode];
  result.remove("modes");
  return result;
}

/// Both "kernel/modes/CUDA" and "modes/CUDA/kernel" add to "kernel".
json section(const std::string& mode, const char* name, const json& props) {
  return for_mode(mode, props[name]) + props["modes"][mode][name];
}

json merged(const DeviceCore& device, const char* name, const json& more) {
  const json& own = device.properties()[name];
  return more.isInitialized() ? own + for_mode(device.mode(), as_properties(more)) : own;
}

}  // namespace

json as_properties(const json& props) {
  if (!props.isString()) return props;
  const std::string& text = props.string();
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return json::parse(first != std::string::npos && text[first] == '{' ? text : '{' + text + "\n}");
}

void DeviceState::count(dim_t size_bytes) {
  const std::lock_guard lock(mutex);
  used_bytes += size_bytes;
  peak_bytes = std::max(peak_bytes, used_bytes);
}

void DeviceCore::setup(const json& props) {
  const json given = as_properties(props);
  const std::string mode = known_mode(given["mode"]);
  if (mode.empty()) fail("device: the mode '", given["mode"], "' is not supported; use Serial, OpenMP, CUDA or OpenCL");

  json all = section(mode, "device", settings()) + for_mode(mode, given);
  all["mode"] = mode;
  for (const char* name : {"kernel", "memory", "stream"}) {
    all[name] = json("mode", mode) + section(mode, name, settings()) + section(mode, name, given);
  }
  guarded([&] {
    auto made = std::make_shared<DeviceState>(rill::Device(device_name(mode, all)), mode);
    const rill::DeviceInfo& info = made->target.info();
    made->arch = made->on_host      ? "CPU"
                 : mode == "OpenCL" ? info.name
                                    : "sm_" + std::to_string(10 * info.capability_major + info.capability_minor);
    if (!made->on_host) made->legacy = made->target.wrap(rill::ForeignStream());
    made->current->properties = all["stream"];
    made->properties = std::move(all);
    state_ = std::move(made);
  });
}

bool DeviceCore::isInitialized() const { return state_ && !state_->freed; }

void DeviceCore::free() {
  finishAll();
  if (state_) state_->freed = true;
  state_.reset();
}

const std::string& DeviceCore::mode() const {
  static const std::string none = "No Mode";
  return isInitialized() ? state_->mode : none;
}

const std::string& DeviceCore::arch() const { return live(*this, "device").arch; }
bool DeviceCore::hasSeparateMemorySpace() const { return isInitialized() && !state_->on_host; }

const json& DeviceCore::properties() const { return live(*this, "device").properties; }
json DeviceCore::kernelProperties(const json& more) const { return merged(*this, "kernel", more); }
json DeviceCore::memoryProperties(const json& more) const { return merged(*this, "memory", more); }
json DeviceCore::streamProperties(const json& more) const { return merged(*this, "stream", more); }

udim_t DeviceCore::memorySize() const { return isInitialized() ? state_->target.info().memory_bytes : 0; }

udim_t DeviceCore::memoryAllocated() const {
  if (!isInitialized()) return 0;
  const std::lock_guard lock(state_->mutex);
  return state_->used_bytes;
}

udim_t DeviceCore::maxMemoryAllocated() const {
  if (!isInitialized()) return 0;
  const std::lock_guard lock(state_->mutex);
  return state_->peak_bytes;
}

}  // namespace detail

json& settings() {
  static json* const all = new json(jsonObject());
  return *all;
}

int getDeviceCount(const json& props) {
  const std::string mode = detail::known_mode(detail::as_properties(props)["mode"]);
  if (mode == "OpenCL") return static_cast<int>(detail::platform_devices(detail::as_properties(props)).size());
  if (mode != "CUDA") return mode.empty() ? 0 : 1;
  if (detail::simulated()) return 1;
  return static_cast<int>(detail::devices_of("cuda").size());
}

bool modeIsEnabled(const std::string& mode) { return getDeviceCount(json("mode", mode)) > 0; }

void printModeInfo() {
  for (const rill::Device& device : detail::guarded(rill::devices)) {
    std::cout << (device.kind() == "cpu"    ? "Serial, OpenMP"
                  : device.kind() == "cuda" ? "CUDA"
                                            : "OpenCL")
              << " on " << device.name() << ": " << device.info().name << ", " << (device.info().memory_bytes >> 20)
              << " MiB\n";
  }
}

std::string env::var(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

}  // namespace occa
