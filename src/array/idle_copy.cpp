#include "array/idle_copy.hpp"

#include <rill/detail/scope.hpp>

#include "runtime/fibers.hpp"
#include "runtime/process.hpp"

namespace rill::detail {
namespace {

constexpr std::size_t most_small_bytes = 64 << 10;

std::size_t bytes_in(const Handle& array) { return array.shape.size() * Storage::of(array)->type.size_bytes; }

/// Calls `use` with the first element's address, and with both of the device's mutexes held, if the array is at rest.
template <class Use>
bool if_at_rest(const Handle& array, const Origin& origin, Use use) {
  const Storage& storage = *Storage::of(array);
  Engine& engine = storage.engine;
  Buffer& buffer = *storage.device;
  const Scope& scope = current_scope();
  if (!engine.backend().traits().own_memory || scope.stream != nullptr || scope.recording != nullptr ||
      engine.window().open_count() != 0 || !region_of(array).contiguous()) {
    return false;
  }
  bool at_rest = false;
  engine.with_lanes(origin, [&](Lanes& lanes) {
    const std::lock_guard lock(engine.window().mutex());
    const bool is_plain = !storage.host && !storage.borrowed && !storage.host_writer && storage.host_readers == 0;
    at_rest = is_plain && engine.window().empty() && buffer.block() != nullptr && !buffer.claimed() &&
              !buffer.marked() && !lanes.fault() && lanes.all_known(lanes.last_marks()) &&
              lanes.reached(all_uses(*buffer.block()));
    if (at_rest) use(buffer.block()->address + array.offset * storage.type.size_bytes);
  });
  return at_rest;
}

}  // namespace

bool is_at_rest(const Handle& array) {
  return if_at_rest(array, {"copy", {}}, [](std::byte*) {});
}

bool write_if_at_rest(const Handle& array, const void* from, const Origin& origin) {
  check_may_queue(origin);
  return bytes_in(array) <= most_small_bytes && if_at_rest(array, origin, [&](std::byte* to) {
           const Storage& storage = *Storage::of(array);
           Lanes& lanes = storage.engine.lanes();
           const Point point = lanes.write(0, to, {static_cast<const std::byte*>(from), bytes_in(array)});
           lanes.mark_all();
           Block& block = storage.device->bind(true);
           block.writes.clear();
           block.writes.add(point);
           storage.note_write();
         });
}

bool read_if_at_rest(const Handle& array, void* to, const Origin& origin) {
  check_may_wait(origin);
  Engine& engine = Storage::of(array)->engine;
  const auto read = [&](const std::byte* from) {
    Storage::of(array)->device->touch();
    std::unique_ptr<Channel> channel = engine.take_channel();
    channel->copy(to, from, bytes_in(array));
    engine.lanes().drain(*channel);
    engine.keep_channel(std::move(channel));
  };
  if (bytes_in(array) > most_small_bytes / 16 || fiber_hooks() != nullptr || !if_at_rest(array, origin, read) ||
      engine.lanes().fault())
    return false;
  throw_orphaned_failure();
  return true;
}

}  // namespace rill::detail
