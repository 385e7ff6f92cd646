#pragma once

// What OCCA's versions share, and the library holds. memory.hpp and device.hpp add each version's meanings.
//
// Copies of a handle name one object, which lasts until the last is gone or free() is called on any.

#include <memory>
#include <occa/dtype.hpp>
#include <occa/json.hpp>

namespace occa {

class kernel;
class kernelArg;
class stream;
class streamTag;

namespace detail {

struct DeviceState;
struct PoolState;
struct StreamState;
struct TagState;
struct View;
class DeviceCore;

/// A count of entries as bytes. Throws if it overflows.
dim_t to_bytes(dim_t entries, int entry_bytes);

template <class State>
class Handle {
 public:
  Handle() = default;
  explicit Handle(std::shared_ptr<State> shared) : state_(std::move(shared)) {}

  bool operator==(const Handle& other) const { return state_ == other.state_; }
  bool operator!=(const Handle& other) const { return state_ != other.state_; }
  const std::shared_ptr<State>& state() const { return state_; }

 protected:
  std::shared_ptr<State> state_;
};

class MemoryCore : public Handle<View> {
 public:
  using Handle::Handle;

  bool isInitialized() const;
  /// Slices keep the allocation until they are gone too.
  void free();
  const std::string& mode() const;
  const json& properties() const;
  const dtype_t& dtype() const;
  /// For all copies of this handle, but not for slices.
  void setDtype(const dtype_t& type);
  udim_t byte_size() const;
  udim_t length() const;

 protected:
  DeviceCore owner() const;
  void* address() const;
  /// In entries; a count of -1 runs to the end.
  MemoryCore part(dim_t offset, dim_t count) const;
  void write(const void* from, dim_t size_bytes, dim_t offset_bytes, const json& props) const;
  void read(void* to, dim_t size_bytes, dim_t offset_bytes, const json& props) const;
  static void copy(const MemoryCore& to, const MemoryCore& from, dim_t size_bytes, dim_t to_offset_bytes,
                   dim_t from_offset_bytes, const json& props);
};

/// Each reservation is an allocation of its own from Rill's pool, so none ever moves. Sizes are in bytes.
class PoolCore : public Handle<PoolState> {
 public:
  using Handle::Handle;

  bool isInitialized() const;
  void free();
  const std::string& mode() const;
  const json& properties() const;
  udim_t size() const;
  udim_t reserved() const;
  udim_t numReservations() const;
  udim_t alignment() const;
  /// For later reservations.
  void setAlignment(udim_t size_bytes);
  /// Throws if more is reserved.
  void resize(udim_t size_bytes);
  void shrinkToFit() { resize(reserved()); }

 protected:
  DeviceCore owner() const;
  MemoryCore take(dim_t entries, const dtype_t& type);
};

class DeviceCore : public Handle<DeviceState> {
 public:
  using Handle::Handle;

  /// Takes properties or their text. Throws for a mode but Serial, OpenMP, CUDA and OpenCL, or a GPU that is not there.
  void setup(const json& props);
  bool isInitialized() const;
  void free();
  const std::string& mode() const;
  const std::string& arch() const;
  bool hasSeparateMemorySpace() const;

  const json& properties() const;
  /// The device's own, with `more` merged in.
  json kernelProperties(const json& more = json()) const;
  json memoryProperties(const json& more = json()) const;
  json streamProperties(const json& more = json()) const;

  /// In bytes.
  udim_t memorySize() const;
  udim_t memoryAllocated() const;
  udim_t maxMemoryAllocated() const;

  /// Waits for the current stream.
  void finish() const;
  void finishAll() const;

  stream createStream(const json& props = json()) const;
  /// `handle` points to a CUstream, which must outlive its uses.
  stream wrapStream(void* handle, const json& props = json()) const;
  stream getStream() const;
  void setStream(const stream& next) const;
  streamTag tagStream() const;
  void waitFor(const streamTag& tag) const;
  /// In seconds. Waits for both.
  double timeBetween(const streamTag& start, const streamTag& end) const;

  /// Throws for a fault in OKL. The compiler runs in the background, and the kernel's first call throws its errors.
  kernel buildKernel(const std::string& path, const std::string& name, const json& props = json()) const;
  kernel buildKernelFromString(const std::string& source, const std::string& name, const json& props = json()) const;

 protected:
  MemoryCore allocate(dim_t entries, const dtype_t& type, const void* from, const json& props) const;
  MemoryCore wrap(const void* first, dim_t entries, const dtype_t& type, const json& props) const;
  PoolCore make_pool(const json& props) const;
};

}  // namespace detail

class streamTag : public detail::Handle<detail::TagState> {
 public:
  using Handle::Handle;

  bool isInitialized() const { return state_ != nullptr; }
  void free() { state_.reset(); }
  void wait() const;
};

class stream : public detail::Handle<detail::StreamState> {
 public:
  stream() = default;
  stream(std::shared_ptr<detail::StreamState> shared, detail::DeviceCore owner)
      : Handle(std::move(shared)), device_(std::move(owner)) {}

  bool isInitialized() const { return state_ != nullptr; }
  void free() { *this = stream(); }
  const std::string& mode() const { return device_.mode(); }
  const json& properties() const;
  const detail::DeviceCore& getDevice() const { return device_; }

  void finish() const;
  /// Later work on this stream follows the tag. The caller does not wait.
  void waitFor(const streamTag& tag) const;
  /// Points to a CUstream that keeps in step with this stream from now on. Throws in any mode but CUDA.
  void* unwrap() const;

 private:
  detail::DeviceCore device_;
};

/// Properties that all later devices start from, under "device", "kernel", "memory" and "stream".
json& settings();

bool modeIsEnabled(const std::string& mode);
/// Takes properties with a mode, or their text. 0 for a mode that is not supported.
int getDeviceCount(const json& props);
void printModeInfo();

namespace env {

/// Empty if it is not set.
std::string var(const std::string& name);

/// Kept for the program to read. Kernels are cached in RILL_CACHE_DIR.
inline std::string OCCA_CACHE_DIR = var("OCCA_CACHE_DIR");
inline void setOccaCacheDir(const std::string& path) { OCCA_CACHE_DIR = path; }

}  // namespace env
}  // namespace occa
