// Where memory comes from, and what the program knows of its addresses.

#include <rill/foreign.hpp>
#include <rill/pinned.hpp>

#include "state.hpp"

namespace occa::detail {
namespace {

bool wants_host(const json& props) { return props.get("host", false) || props.get("unified", false); }

void make_known(const std::shared_ptr<Allocation>& allocation, const std::byte* first) {
  const std::lock_guard lock(allocation->device->mutex);
  allocation->device->known[first] = allocation;
}

void mark_shared(const std::shared_ptr<Allocation>& allocation, std::byte* first) {
  make_known(allocation, first);
  allocation->device->shares_memory = true;
  allocation->shared = first;
}

void pin(const std::shared_ptr<Allocation>& allocation) {
  const rill::PinnedAllocator<std::byte> allocator(allocation->device->target);
  const std::size_t size_bytes = allocation->size_bytes;
  const std::shared_ptr<std::byte> block(allocator.allocate(size_bytes),
                                         [=](std::byte* first) { allocator.deallocate(first, size_bytes); });
  allocation->host = block.get();
  allocation->pinned = block;
  // OpenCL's kernels cannot reach it, so there it is only the host's memory.
  if (allocation->device->mode == "OpenCL") return;
  allocation->bytes.emplace(rill::wrap(block.get(), {size_bytes}, allocator.device(), rill::ForeignStream::none(),
                                       [held = block]() mutable { held.reset(); }));
  make_known(allocation, block.get());
}

}  // namespace

Allocation::~Allocation() {
  const std::byte* first = host != nullptr ? host : shared.load();
  if (device->on_host || first == nullptr) return;
  const std::lock_guard lock(device->mutex);
  // A later wrap of the same address may have taken the entry.
  const auto entry = device->known.find(first);
  if (entry != device->known.end() && entry->second.expired()) device->known.erase(entry);
  if (host == nullptr && account) device->retired.push_back(*bytes);
}

dim_t to_bytes(dim_t entries, int entry_bytes) {
  dim_t size_bytes = 0;
  if (__builtin_mul_overflow(entries, entry_bytes, &size_bytes)) {
    fail("memory: ", entries, " entries of ", entry_bytes, " bytes overflow a size");
  }
  return size_bytes;
}

dim_t allocation_bytes(dim_t entries, const dtype_t& type) {
  if (entries < 0) fail("memory: the number of entries is ", entries, ", which is negative");
  if (type.bytes() <= 0) fail("memory: the dtype '", type, "' has no size");
  return to_bytes(entries, type.bytes());
}

std::shared_ptr<Allocation> new_allocation(const std::shared_ptr<DeviceState>& device, dim_t size_bytes, json props) {
  std::unique_lock lock(device->mutex);
  const bool has_retired = !device->retired.empty();
  lock.unlock();
  if (has_retired) device->finish_foreign_work(false);
  auto allocation = std::make_shared<Allocation>(device, size_bytes, std::move(props));
  guarded([&] {
    if (!device->on_host && wants_host(allocation->properties)) return pin(allocation);
    auto array = rill::empty<std::byte>({size_bytes}, device->target);
    allocation->bytes.emplace(array);
    if (device->on_host) allocation->host = rill::address_of(array);
  });
  return allocation;
}

Place find_known(DeviceState& device, const void* first, dim_t size_bytes) {
  const auto* wanted = static_cast<const std::byte*>(first);
  Place place;
  {
    const std::lock_guard lock(device.mutex);
    const auto below = device.known.lower_bound(wanted);
    if (below != device.known.end()) place = {below->second.lock(), wanted - below->first};
  }
  return place.allocation && size_bytes <= place.allocation->size_bytes - place.offset_bytes ? place : Place();
}

std::byte* share(const std::shared_ptr<Allocation>& allocation) {
  if (allocation->host != nullptr) return allocation->host;
  if (allocation->shared == nullptr) {
    guarded([&] {
      std::byte* first = rill::address_of(*allocation->bytes);
      // A loan puts the pending work before whatever the legacy stream is given next.
      static_cast<void>(rill::lend(*allocation->bytes));
      mark_shared(allocation, first);
    });
  }
  return allocation->shared;
}

MemoryCore DeviceCore::allocate(dim_t entries, const dtype_t& type, const void* from, const json& props) const {
  json all = memoryProperties(props);
  const dim_t size_bytes = allocation_bytes(entries, type);
  if (size_bytes == 0) return {};
  if (state_->on_host && from != nullptr && all.get("use_host_pointer", false)) {
    if (all.get("own_host_pointer", false)) fail("malloc: the property 'own_host_pointer' is not supported");
    return wrap(from, entries, type, props);
  }
  const auto allocation = new_allocation(state_, size_bytes, std::move(all));
  state_->count(size_bytes);
  allocation->account = on_release([device = state_, size_bytes] { device->count(-size_bytes); });
  if (from != nullptr) write_place({allocation}, from, size_bytes, allocation->properties.get("async", false));
  return MemoryCore(std::make_shared<View>(Place{allocation}, size_bytes, type));
}

MemoryCore DeviceCore::wrap(const void* first, dim_t entries, const dtype_t& type, const json& props) const {
  DeviceState& device = live(*this, "device");
  const dim_t size_bytes = allocation_bytes(entries, type);
  if (size_bytes == 0) return {};
  if (first == nullptr) fail("wrapMemory: the pointer is null, but there are ", entries, " entries");
  Place place = find_known(device, first, size_bytes);
  if (!place.allocation) {
    auto* address = static_cast<std::byte*>(const_cast<void*>(first));
    place.allocation = std::make_shared<Allocation>(state_, size_bytes, memoryProperties(props));
    if (device.on_host || wants_host(place.allocation->properties)) place.allocation->host = address;
    if (!device.on_host) {
      guarded([&] { place.allocation->bytes.emplace(rill::wrap(address, {size_bytes}, device.target)); });
      mark_shared(place.allocation, address);
    }
  }
  return MemoryCore(std::make_shared<View>(std::move(place), size_bytes, type));
}

}  // namespace occa::detail
