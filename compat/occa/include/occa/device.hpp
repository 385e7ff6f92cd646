#pragma once

#include <occa/kernel.hpp>
#include <occa/memory.hpp>

namespace occa {
inline namespace RILL_OCCA_NAMESPACE {

class device : public detail::DeviceCore {
 public:
  device() = default;
  device(const detail::DeviceCore& core) : DeviceCore(core) {}
  device(const json& props) { setup(props); }
  device(jsonInitializerList props) { setup(props); }

  /// No entries give a memory that is not initialized. The property "host" asks for memory that the host can reach.
  memory malloc(dim_t entries, const dtype_t& type, const void* from = nullptr, const json& props = json()) const {
    return memory(allocate(entries, type, from, props));
  }
  memory malloc(dim_t entries, const dtype_t& type, const memory& from, const json& props = json()) const {
    memory result = malloc(entries, type, props);
    if (entries > 0 && from.isInitialized()) result.copyFrom(from);
    return result;
  }
  memory malloc(dim_t entries, const dtype_t& type, const json& props) const {
    return malloc(entries, type, nullptr, props);
  }

  /// With no T, the entries are bytes.
  template <class T = void>
  memory malloc(dim_t entries, const void* from = nullptr, const json& props = json()) const {
    return malloc(entries, detail::entry_type<T>(), from, props);
  }
  template <class T = void>
  memory malloc(dim_t entries, const memory& from, const json& props = json()) const {
    return malloc(entries, detail::entry_type<T>(), from, props);
  }
  template <class T = void>
  memory malloc(dim_t entries, const json& props) const {
    return malloc(entries, detail::entry_type<T>(), props);
  }

  /// The program's own memory on this device, which must outlive the work on it.
  memory wrapMemory(const void* first, dim_t entries, const dtype_t& type, const json& props = json()) const {
    return memory(wrap(first, entries, type, props));
  }
  template <class T = void>
  memory wrapMemory(const T* first, dim_t entries, const json& props = json()) const {
    return wrapMemory(first, entries, detail::entry_type<T>(), props);
  }

  memoryPool createMemoryPool(const json& props = json()) const { return memoryPool(make_pool(props)); }
};

inline device memory::getDevice() const { return owner(); }
inline device memoryPool::getDevice() const { return owner(); }

inline memory memory::clone() const {
  if (byte_size() == 0) return {};
  return getDevice().malloc(static_cast<dim_t>(byte_size()), *this, properties()).cast(dtype());
}

}  // namespace RILL_OCCA_NAMESPACE
}  // namespace occa
