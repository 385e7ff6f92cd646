#pragma once

// What the handles share.
//
// In a CPU mode nothing is ever pending: each kernel call waits, and copies are the host's own.
//
// On a GPU, Rill orders work by the allocations that it touches, so the default stream needs no Rill stream. Two things
// escape that. The host reads and writes pinned memory unseen, so whatever would have waited for a CUDA stream must
// wait for the work on pinned memory. Other libraries use addresses unseen, so work on an allocation whose address the
// program knows keeps in step with CUDA's legacy stream.

#include <atomic>
#include <mutex>
#include <occa/core.hpp>
#include <optional>
#include <rill/device.hpp>
#include <rill/slice.hpp>
#include <rill/stream.hpp>

#include "fail.hpp"

namespace occa::detail {

/// Calls into Rill, whose errors become OCCA's.
template <class F>
decltype(auto) guarded(F&& calls) {
  try {
    return std::forward<F>(calls)();
  } catch (const rill::Error& error) {
    throw exception(error.what());
  }
}

/// The state of a handle that must be initialized.
template <class Object>
auto& live(const Object& object, const char* what) {
  if (!object.isInitialized()) fail("the ", what, " is not initialized, or has been freed");
  return *object.state();
}

/// Properties that may have been given as text, with or without the braces.
json as_properties(const json& props);

struct StreamState {
  json properties;
  bool blocking = true;               ///< Whether it keeps order with the legacy stream.
  std::optional<rill::Stream> queue;  ///< None for the default stream, and in a CPU mode.
  std::shared_ptr<void> name;         ///< Keeps other streams from taking the name of `queue`.
  std::optional<void*> handle;        ///< The CUstream that it is in step with.
};

struct Allocation;

struct DeviceState {
  DeviceState(rill::Device device, std::string mode_name)
      : target(device), mode(std::move(mode_name)), on_host(device.kind() == "cpu") {}

  /// Adds to the bytes in use, or takes from them.
  void count(dim_t size_bytes);
  void finish(const StreamState& stream);
  void finish_all();
  /// For a call that blocks on CUDA, after which the program may touch pinned memory.
  void finish_pinned_work() {
    if (pinned_work) finish_all();
  }
  /// For a copy that blocks on CUDA, which also waits for what other libraries have put on blocking streams.
  void finish_as_a_copy();
  /// Waits for the legacy stream, and for those that other libraries know. It then lets `retired` go.
  void finish_foreign_work(bool only_blocking);

  /// Makes Rill's calls on the current stream. `shared` says that they touch memory whose address the program knows.
  template <class F>
  void submit(bool shared, const F& calls) {
    const StreamState& stream = *current;
    if (!stream.queue) return shared ? legacy->run(calls) : calls();
    const bool in_step = shared && stream.blocking && stream.queue != legacy;
    if (in_step) stream.queue->wait(*legacy);
    stream.queue->run(calls);
    if (in_step) legacy->wait(*stream.queue);
  }

  const rill::Device target;
  const std::string mode;
  const bool on_host;
  std::string arch;
  json properties;
  bool freed = false;

  std::shared_ptr<StreamState> current = std::make_shared<StreamState>();
  std::optional<rill::Stream> legacy;    ///< None in a CPU mode.
  std::atomic<bool> pinned_work{false};  ///< Whether work on pinned memory may be pending.
  std::atomic<bool> shares_memory{false};

  std::mutex mutex;  ///< Guards what follows.
  udim_t used_bytes = 0;
  udim_t peak_bytes = 0;
  /// On a GPU, the allocations whose addresses the program knows.
  std::map<const std::byte*, std::weak_ptr<Allocation>, std::greater<>> known;
  std::vector<std::weak_ptr<StreamState>> foreign_streams;  ///< Those that have a handle.
  /// Freed memory whose address the program knew. Another library may still be using it.
  std::vector<rill::Slice<std::byte>> retired;
};

struct Allocation {
  Allocation(std::shared_ptr<DeviceState> owner, dim_t size, json props)
      : device(std::move(owner)), size_bytes(size), properties(std::move(props)) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  const std::shared_ptr<DeviceState> device;
  const dim_t size_bytes;
  const json properties;
  std::optional<rill::Slice<std::byte>> bytes;  ///< None for memory that only the host reaches.
  std::shared_ptr<void> pinned;
  std::byte* host = nullptr;                ///< Where the host reaches it, if it can.
  std::atomic<std::byte*> shared{nullptr};  ///< Its address in a GPU's memory, once the program knows it.
  std::shared_ptr<void> account;            ///< Takes its size off the device's or the pool's count.
};

/// A place in an allocation.
struct Place {
  std::shared_ptr<Allocation> allocation;
  dim_t offset_bytes = 0;
};

/// It has no allocation once it is freed.
struct View : Place, std::enable_shared_from_this<View> {
  View(Place place, dim_t size, dtype_t entry) : Place(std::move(place)), size_bytes(size), type(std::move(entry)) {}

  dim_t size_bytes;
  dtype_t type;
};

/// The bytes of that many entries. Throws if they are negative, or the type has no size.
dim_t allocation_bytes(dim_t entries, const dtype_t& type);
/// `props` are complete. The caller keeps the account.
std::shared_ptr<Allocation> new_allocation(const std::shared_ptr<DeviceState>& device, dim_t size_bytes, json props);
/// The known allocation that holds all those bytes, if there is one.
Place find_known(DeviceState& device, const void* first, dim_t size_bytes);
/// The address, for the program.
std::byte* share(const std::shared_ptr<Allocation>& allocation);

/// Copies from the host, where the bytes are known to fit.
void write_place(const Place& to, const void* from, dim_t size_bytes, bool async);

/// A token that calls `action` when its last copy is gone.
template <class F>
std::shared_ptr<void> on_release(F action) {
  return {nullptr, [action = std::move(action)](void*) { action(); }};
}

}  // namespace occa::detail
