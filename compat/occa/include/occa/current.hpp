#pragma once

// Free functions, on the current device.

#include <occa/device.hpp>

namespace occa {
inline namespace RILL_OCCA_NAMESPACE {

inline device host() {
  static const device serial(json("mode", "Serial"));
  return serial;
}

/// At first, host(). OCCA 1.x has one for the process, and 2.x one for each thread.
inline device& getDevice() {
#if RILL_OCCA_API == 1
  static device current = host();
#else
  thread_local device current = host();
#endif
  return current;
}

inline void setDevice(const device& next) { getDevice() = next; }
inline void setDevice(const json& props) { setDevice(device(props)); }
inline void setDevice(jsonInitializerList props) { setDevice(device(props)); }
inline const json& deviceProperties() { return getDevice().properties(); }

inline void finish() { getDevice().finish(); }
inline stream createStream(const json& props = json()) { return getDevice().createStream(props); }
inline stream getStream() { return getDevice().getStream(); }
inline void setStream(const stream& next) { getDevice().setStream(next); }
inline streamTag tagStream() { return getDevice().tagStream(); }
inline void waitFor(const streamTag& tag) { getDevice().waitFor(tag); }
inline double timeBetween(const streamTag& start, const streamTag& end) { return getDevice().timeBetween(start, end); }
inline memoryPool createMemoryPool(const json& props = json()) { return getDevice().createMemoryPool(props); }

inline kernel buildKernel(const std::string& path, const std::string& name, const json& props = json()) {
  return getDevice().buildKernel(path, name, props);
}
inline kernel buildKernelFromString(const std::string& source, const std::string& name, const json& props = json()) {
  return getDevice().buildKernelFromString(source, name, props);
}

inline memory malloc(dim_t entries, const dtype_t& type, const void* from = nullptr, const json& props = json()) {
  return getDevice().malloc(entries, type, from, props);
}
template <class T = void>
memory malloc(dim_t entries, const void* from = nullptr, const json& props = json()) {
  return getDevice().malloc<T>(entries, from, props);
}

inline memory wrapMemory(const void* first, dim_t entries, const dtype_t& type, const json& props = json()) {
  return getDevice().wrapMemory(first, entries, type, props);
}
template <class T = void>
memory wrapMemory(const T* first, dim_t entries, const json& props = json()) {
  return getDevice().wrapMemory<T>(first, entries, props);
}

/// The arguments after the first two are those of copyFrom() and copyTo().
template <class From, class... Rest>
void memcpy(const memory& to, const From& from, const Rest&... rest) {
  to.copyFrom(from, rest...);
}
template <class... Rest>
void memcpy(void* to, const memory& from, const Rest&... rest) {
  from.copyTo(to, rest...);
}

template <class Object>
auto free(Object object) -> decltype(object.free()) {
  object.free();
}

}  // namespace RILL_OCCA_NAMESPACE
}  // namespace occa
