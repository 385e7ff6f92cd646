// Slices and copies.

#include <cstring>

#include "state.hpp"

namespace occa::detail {
namespace {

Place checked_place(const MemoryCore& memory, const char* side, dim_t offset_bytes, dim_t size_bytes) {
  const View& view = live(memory, side);
  if (size_bytes < 0 || offset_bytes < 0 || size_bytes > view.size_bytes - offset_bytes) {
    fail("memory: the ", side, " has ", view.size_bytes, " bytes, but the call asks for ", size_bytes, " from byte ",
         offset_bytes);
  }
  return {view.allocation, view.offset_bytes + offset_bytes};
}

rill::Slice<std::byte> slice_at(const Place& place, dim_t size_bytes) {
  return place.allocation->bytes->slice(place.offset_bytes, place.offset_bytes + size_bytes);
}

std::byte* host_at(const Place& place) { return place.allocation->host + place.offset_bytes; }

bool is_async(const json& props) { return props.isInitialized() && as_properties(props).get("async", false); }

/// Both are on one GPU.
void copy_on_device(const Place& to, const Place& from, dim_t size_bytes, bool async) {
  DeviceState& device = *to.allocation->device;
  guarded([&] {
    device.submit(to.allocation->shared != nullptr || from.allocation->shared != nullptr,
                  [&] { rill::copy(slice_at(from, size_bytes), slice_at(to, size_bytes)); });
  });
  if (to.allocation->host == nullptr && from.allocation->host == nullptr) return;
  device.pinned_work = true;
  if (!async) device.finish_all();
}

/// The part that a copy from the host and one to it share. `on_host` gets the place's address, `pinned` the place of
/// the program's pointer, and `staged` the place's slice.
template <class OnHost, class Pinned, class Staged>
void exchange(const Place& place, const void* pointer, dim_t size_bytes, OnHost on_host, Pinned pinned, Staged staged) {
  if (size_bytes == 0) return;
  if (pointer == nullptr) fail("memory: the host's pointer is null, in a copy of ", size_bytes, " bytes");
  DeviceState& device = *place.allocation->device;
  if (place.allocation->host != nullptr) {
    device.finish_pinned_work();
    on_host(host_at(place));
  } else if (const Place known = find_known(device, pointer, size_bytes); known.allocation) {
    pinned(known);
  } else {
    // As on CUDA, ordinary memory is done with when the call returns, even if it is "async".
    guarded([&] { device.submit(place.allocation->shared != nullptr, [&] { staged(slice_at(place, size_bytes)); }); });
  }
}

void read_place(const Place& from, void* to, dim_t size_bytes, bool async) {
  if (!async) from.allocation->device->finish_as_a_copy();
  const std::size_t count = size_bytes;
  exchange(
      from, to, size_bytes, [&](const std::byte* first) { std::memmove(to, first, count); },
      [&](const Place& pinned) { copy_on_device(pinned, from, size_bytes, async); },
      [&](const rill::Slice<std::byte>& bytes) { bytes.copy_to({static_cast<std::byte*>(to), count}); });
}

}  // namespace

void write_place(const Place& to, const void* from, dim_t size_bytes, bool async) {
  if (!async) to.allocation->device->finish_as_a_copy();
  const std::size_t count = size_bytes;
  exchange(
      to, from, size_bytes, [&](std::byte* first) { std::memmove(first, from, count); },
      [&](const Place& pinned) { copy_on_device(to, pinned, size_bytes, async); },
      [&](const rill::Slice<std::byte>& bytes) { bytes.copy_from({static_cast<const std::byte*>(from), count}); });
}

bool MemoryCore::isInitialized() const { return state_ && state_->allocation; }

void MemoryCore::free() {
  if (state_) state_->allocation.reset();
  state_.reset();
}

DeviceCore MemoryCore::owner() const { return DeviceCore(isInitialized() ? state_->allocation->device : nullptr); }
const std::string& MemoryCore::mode() const { return owner().mode(); }
const json& MemoryCore::properties() const { return live(*this, "memory").allocation->properties; }
const dtype_t& MemoryCore::dtype() const { return isInitialized() ? state_->type : dtype::none; }
udim_t MemoryCore::byte_size() const { return isInitialized() ? state_->size_bytes : 0; }
udim_t MemoryCore::length() const { return isInitialized() ? state_->size_bytes / state_->type.bytes() : 0; }
void* MemoryCore::address() const {
  return isInitialized() ? share(state_->allocation) + state_->offset_bytes : nullptr;
}

void MemoryCore::setDtype(const dtype_t& type) {
  allocation_bytes(0, type);
  live(*this, "memory").type = type;
}

MemoryCore MemoryCore::part(dim_t offset, dim_t count) const {
  if (!isInitialized()) return {};
  const View& view = *state_;
  const dim_t offset_bytes = to_bytes(offset, view.type.bytes());
  const dim_t size_bytes = to_bytes(count == -1 ? 0 : count, view.type.bytes());
  // A slice may step back into what comes before it in the allocation.
  if (size_bytes < 0 || offset_bytes < -view.offset_bytes || size_bytes > view.size_bytes - offset_bytes) {
    fail("slice: the memory has ", length(), " entries, but the call asks for ", count, " from entry ", offset);
  }
  return MemoryCore(std::make_shared<View>(Place{view.allocation, view.offset_bytes + offset_bytes},
                                           count == -1 ? view.size_bytes - offset_bytes : size_bytes, view.type));
}

// An allocation of no entries is not initialized, and programs copy nothing to and from those.

void MemoryCore::write(const void* from, dim_t size_bytes, dim_t offset_bytes, const json& props) const {
  if (!isInitialized() && size_bytes == 0) return;
  write_place(checked_place(*this, "destination", offset_bytes, size_bytes), from, size_bytes, is_async(props));
}

void MemoryCore::read(void* to, dim_t size_bytes, dim_t offset_bytes, const json& props) const {
  if (!isInitialized() && size_bytes == 0) return;
  read_place(checked_place(*this, "source", offset_bytes, size_bytes), to, size_bytes, is_async(props));
}

void MemoryCore::copy(const MemoryCore& to, const MemoryCore& from, dim_t size_bytes, dim_t to_offset_bytes,
                      dim_t from_offset_bytes, const json& props) {
  if (size_bytes == 0) return;
  const Place target = checked_place(to, "destination", to_offset_bytes, size_bytes);
  const Place source = checked_place(from, "source", from_offset_bytes, size_bytes);
  const Allocation& written = *target.allocation;
  const Allocation& taken = *source.allocation;
  if (written.device == taken.device && written.bytes && taken.bytes &&
      (written.host == nullptr || taken.host == nullptr)) {
    copy_on_device(target, source, size_bytes, is_async(props));
  } else if (taken.host != nullptr) {
    taken.device->finish_pinned_work();
    write_place(target, host_at(source), size_bytes, false);
  } else if (written.host != nullptr) {
    written.device->finish_pinned_work();
    read_place(source, host_at(target), size_bytes, false);
  } else {
    std::vector<std::byte> between(size_bytes);
    read_place(source, between.data(), size_bytes, false);
    write_place(target, between.data(), size_bytes, false);
  }
}

}  // namespace occa::detail
