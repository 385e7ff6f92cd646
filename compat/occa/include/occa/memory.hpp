#pragma once

#include <occa/core.hpp>
#include <occa/version.hpp>

// Each version has types of its own, so one process may hold both.
#if RILL_OCCA_API == 1
#define RILL_OCCA_NAMESPACE v1
#define OCCA_MAJOR_VERSION 1
#define OCCA_MINOR_VERSION 6
#else
#define RILL_OCCA_NAMESPACE v2
#define OCCA_MAJOR_VERSION 2
#define OCCA_MINOR_VERSION 0
#endif
#define OCCA_PATCH_VERSION 0

namespace occa {
inline namespace RILL_OCCA_NAMESPACE {

class device;

/// size() and the counts and offsets of copies are in bytes for OCCA 1.x, and in entries for 2.x. A count of -1 is all
/// of this memory. Slices are in entries for both.
class memory : public detail::MemoryCore {
 public:
  memory() = default;
  explicit memory(const detail::MemoryCore& core) : MemoryCore(core) {}

  device getDevice() const;
  udim_t size() const { return RILL_OCCA_API == 1 ? byte_size() : length(); }
  using MemoryCore::length;
  template <class T>
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the versions of OCCA differ in it.
  udim_t length() const {
    return byte_size() / sizeof(T);
  }

  /// On a GPU, this fixes the address, and work on the allocation keeps order with CUDA's default stream from then on.
  template <class T = void>
  T* ptr() {
    return static_cast<T*>(address());
  }
  template <class T = void>
  const T* ptr() const {
    return static_cast<const T*>(address());
  }

  memory slice(dim_t offset, dim_t count = -1) const { return memory(part(offset, count)); }
  memory operator+(dim_t offset) const { return slice(offset); }
  memory& operator+=(dim_t offset) { return *this = slice(offset); }
  memory cast(const dtype_t& type) const {
    memory result = slice(0);
    result.setDtype(type);
    return result;
  }
  memory clone() const;
  memory& swap(memory& other) noexcept {
    state_.swap(other.state_);
    return *this;
  }

  void copyFrom(const void* from, dim_t count = -1, dim_t offset = 0, const json& props = json()) const {
    write(from, count_bytes(count), in_bytes(offset), props);
  }
  void copyTo(void* to, dim_t count = -1, dim_t offset = 0, const json& props = json()) const {
    read(to, count_bytes(count), in_bytes(offset), props);
  }
  /// The count is in this memory's units, and each offset in its own side's. The two may overlap.
  void copyFrom(const memory& from, dim_t count = -1, dim_t to_offset = 0, dim_t from_offset = 0,
                const json& props = json()) const {
    copy(*this, from, count_bytes(count), in_bytes(to_offset), from.in_bytes(from_offset), props);
  }
  void copyTo(const memory& to, dim_t count = -1, dim_t to_offset = 0, dim_t from_offset = 0,
              const json& props = json()) const {
    copy(to, *this, count_bytes(count), to.in_bytes(to_offset), in_bytes(from_offset), props);
  }

  void copyFrom(const void* from, const json& props) const { copyFrom(from, -1, 0, props); }
  void copyTo(void* to, const json& props) const { copyTo(to, -1, 0, props); }
  void copyFrom(const memory& from, const json& props) const { copyFrom(from, -1, 0, 0, props); }
  void copyTo(const memory& to, const json& props) const { copyTo(to, -1, 0, 0, props); }

 private:
  dim_t in_bytes(dim_t units) const { return RILL_OCCA_API == 1 ? units : detail::to_bytes(units, dtype().bytes()); }
  dim_t count_bytes(dim_t count) const { return in_bytes(count == -1 ? static_cast<dim_t>(size()) : count); }
};

/// A null pointer, as a kernel's argument.
inline const memory null;

class memoryPool : public detail::PoolCore {
 public:
  memoryPool() = default;
  explicit memoryPool(const detail::PoolCore& core) : PoolCore(core) {}

  device getDevice() const;
  memory reserve(dim_t entries, const dtype_t& type) { return memory(take(entries, type)); }
  template <class T = void>
  memory reserve(dim_t entries) {
    return reserve(entries, detail::entry_type<T>());
  }
};

}  // namespace RILL_OCCA_NAMESPACE

namespace experimental {
using occa::memoryPool;  // NOLINT(misc-unused-using-decls): where OCCA 1.x has it.
}

}  // namespace occa
