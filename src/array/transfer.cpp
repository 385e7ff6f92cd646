#include "array/transfer.hpp"

#include <cstring>

#include "runtime/staging.hpp"
#include "trace/trace.hpp"

namespace rill::detail {
namespace {

void transfer_now(Engine& engine, HostTransfer::Direction direction, std::byte* device, void* host,
                  std::size_t size_bytes, bool direct, const Origin& origin) try {
  std::optional<HostTransfer> transfer;
  engine.with_issue_lock([&] { transfer.emplace(engine, direction, size_bytes, host, direct); });
  transfer->run(device);
} catch (const Error&) {
  if (const FailurePtr fault = engine.lanes().fault()) fault->raise();
  std::rethrow_exception(with_origin(std::current_exception(), origin));
}

void copy_placed(const HostTask& task, const HostAccess::Placed& place, std::byte* other,
                 HostTransfer::Direction direction, bool direct) {
  if (place.element_bytes == 0) return;
  std::byte* first = place.address(task);
  if (place.is_on_device(task)) {
    return transfer_now(task.claim(place.claim).buffer->engine, direction, first, other,
                        place.layout.shape.size() * place.element_bytes, direct, task.origin());
  }
  for_each_run(place.layout, place.element_bytes, [&](std::size_t offset, std::int64_t count) {
    const std::size_t size_bytes = count * place.element_bytes;
    void* to = direction == HostTransfer::up ? first + offset : other;
    const void* from = direction == HostTransfer::up ? other : first + offset;
    size_bytes < direct_bytes ? static_cast<void>(std::memcpy(to, from, size_bytes))
                              : copy_in_parallel(to, from, size_bytes);
    other += size_bytes;
  });
}

}  // namespace

void fill_new(Storage& storage, const void* data, const Origin& origin) {
  Engine& engine = storage.engine;
  const std::size_t size_bytes = storage.device->size_bytes();
  if (storage.lives_on_host()) {
    std::shared_ptr<void> home;
    engine.with_lanes(origin, [&](Lanes&) { home = storage.device->to_host(true); });
    return copy_in_parallel(home.get(), data, size_bytes);
  }
  const bool own_memory = engine.backend().traits().own_memory;
  if (own_memory && size_bytes < direct_bytes) {
    // If the upload found no memory later, these values would be lost.
    engine.reserve(*storage.device, false, origin);
    storage.host = engine.make_buffer(Space::host, storage.size, storage.type.size_bytes);
  }
  Buffer& first = storage.buffer();
  Engine::Reserved address;
  try {
    address = engine.reserve(first, true, origin);
  } catch (const OutOfMemory&) {
    if (storage.host || !engine.with_issue_lock([&] { return engine.pool(Space::device).lower_room(); })) throw;
    return fill_new(storage, data, origin);
  }
  if (own_memory && !storage.host) {
    transfer_now(engine, HostTransfer::up, address.get(), const_cast<void*>(data), size_bytes, false, origin);
  } else {
    copy_in_parallel(address.get(), data, size_bytes);
  }
}

bool is_worth_a_direct_copy(const Handle& array) {
  const Storage* storage = Storage::of(array);
  return storage != nullptr &&
         static_cast<std::size_t>(array.shape.size()) * storage->type.size_bytes >= direct_bytes &&
         storage->engine.backend().traits().own_memory && !storage->lives_on_host();
}

void copy_out(const HostTask& task, const HostAccess::Placed& place, void* to) {
  const TracedSpan span(Activity::transfer, task.origin());
  copy_placed(task, place, static_cast<std::byte*>(to), HostTransfer::down, false);
}

void copy_in(const HostTask& task, const HostAccess::Placed& place, const void* from, bool direct) {
  const TracedSpan span(Activity::transfer, task.origin());
  copy_placed(task, place, static_cast<std::byte*>(const_cast<void*>(from)), HostTransfer::up, direct);
}

}  // namespace rill::detail
