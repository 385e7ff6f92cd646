#include "array/host_access.hpp"

#include <algorithm>

#include "array/arrays.hpp"
#include "array/calls.hpp"
#include "array/transfer.hpp"
#include "runtime/process.hpp"

namespace rill::detail {
namespace {

bool has_own_memory(const Storage& storage) {
  return storage.engine.backend().traits().own_memory && !storage.is_pinned;
}

}  // namespace

void HostAccess::add(const Handle& array, Mode mode, bool direct) {
  arrays_.push_back({array, mode, direct && is_worth_a_direct_copy(array) && region_of(array).contiguous()});
}

void HostAccess::lock() {
  check_may_queue(origin_);
  for (const Entry& entry : arrays_) {
    if (entry.mode == Mode::read || entry.array.shape.size() == 0) continue;
    // If the upload found no memory later, what the task wrote would be lost.
    const Storage& storage = *Storage::of(entry.array);
    if (!has_own_memory(storage) || storage.lives_on_host() || entry.direct) continue;
    check_pinned_room(entry);
    storage.engine.reserve(*storage.device, false, origin_);
  }
  relock();
  for (const Entry& entry : arrays_) {
    if (entry.array.shape.size() > 0)
      recorder_for(*Storage::of(entry.array)).check(*Storage::of(entry.array), entry.mode);
  }
}

void HostAccess::relock() {
  boost::container::small_vector<Engine*, 2> engines;
  for (const Entry& entry : arrays_) {
    if (entry.array.shape.size() > 0) engines.push_back(&Storage::of(entry.array)->engine);
  }
  if (const StreamState* stream = current_scope().stream) engines.push_back(&stream->engine);
  // All threads take the mutexes in one order.
  std::sort(engines.begin(), engines.end(), std::less());
  engines.erase(std::unique(engines.begin(), engines.end()), engines.end());
  for (Engine* engine : engines) recorders_.emplace_back(*engine, origin_);
}

Recorder& HostAccess::recorder_for(const Storage& storage) {
  return *std::ranges::find_if(recorders_,
                               [&](const Recorder& recorder) { return &recorder.engine() == &storage.engine; });
}

/// Whether a copy of its own would hide writes from it or lose them: through another view, or in another part.
bool HostAccess::must_share(const Entry& entry) const {
  if (entry.mode != Mode::read && entry.array.part.partition != 0) return true;
  return std::ranges::any_of(arrays_, [&](const Entry& other) {
    return &other != &entry && other.array.storage.get() == entry.array.storage.get() && other.array.shape.size() > 0 &&
           (entry.mode != Mode::read || other.mode != Mode::read) &&
           may_overlap(region_of(entry.array), region_of(other.array));
  });
}

std::uint64_t HostAccess::bytes_to_stage(const Entry& entry) const {
  const Storage& storage = *Storage::of(entry.array);
  return (must_share(entry) ? storage.size : entry.array.shape.size()) * storage.type.size_bytes;
}

/// A late failure would mark elements that are intact.
void HostAccess::check_pinned_room(const Entry& entry) const {
  const Storage& storage = *Storage::of(entry.array);
  Pool& pinned = storage.engine.pool(Space::host);
  const std::uint64_t size_bytes = bytes_to_stage(entry);
  const auto has_room = [&] {
    const std::lock_guard lock(storage.engine.window().mutex());
    return storage.host || size_bytes + pinned.use().used_bytes <= pinned.limit_bytes();
  };
  if (!has_room() && (settle(), !has_room())) fail<OutOfMemory>(origin_, "{}", pinned.describe_refusal(size_bytes));
}

/// That claims all of the array, so a task that may wait for another gets a copy of a small slice instead.
bool HostAccess::uses_host_copy(const Entry& entry) const {
  constexpr std::uint64_t most_small_bytes = 16 << 20;
  const Storage& storage = *Storage::of(entry.array);
  if (storage.host || storage.foreign || !storage.lives_on_host()) return false;
  const std::uint64_t size_bytes = bytes_to_stage(entry);
  return entry.direct || !snapshots_ || size_bytes == storage.device->size_bytes() ||
         size_bytes > std::min({most_small_bytes, storage.engine.pool(Space::device).room_bytes() / 8,
                                storage.engine.pool(Space::host).limit_bytes() / 8});
}

/// Views share a host copy by moving their whole storage, which foreign memory cannot do. So those of one foreign
/// storage get a storage of Rill's own, with their elements in the same places.
void HostAccess::use_stand_ins() {
  for (Entry& entry : arrays_) {
    const Storage* storage = entry.array.shape.size() > 0 ? Storage::of(entry.array) : nullptr;
    if (storage != nullptr && storage->foreign && has_own_memory(*storage) && must_share(entry))
      entry.original = entry.array;
  }
  for (Entry& entry : arrays_) {
    const Storage* storage = Storage::of(entry.original);
    if (storage == nullptr) continue;
    const Entry& first =
        *std::ranges::find(arrays_, storage, [](const Entry& other) { return Storage::of(other.original); });
    entry.array.storage =
        &first == &entry ? new_array(storage->engine, storage->type, {storage->size}).storage : first.array.storage;
    if (entry.mode != Mode::overwrite || entry.array.part.partition != 0)
      record_copy(recorder_for(*storage), entry.original, entry.array);
  }
}

std::vector<HostAccess::Placed> HostAccess::place(HostTask& task) {
  use_stand_ins();
  for (Entry& entry : arrays_) entry.in_host_copy = entry.array.shape.size() > 0 && uses_host_copy(entry);
  // Views of one array are all in its host copy, or none is.
  for (Entry& entry : arrays_) {
    entry.in_host_copy |= entry.array.shape.size() > 0 && std::ranges::any_of(arrays_, [&](const Entry& other) {
                            return other.in_host_copy && other.array.storage.get() == entry.array.storage.get();
                          });
  }
  for (const Entry& entry : arrays_) {
    if (entry.array.shape.size() == 0 || entry.mode == Mode::read || entry.in_host_copy) continue;
    Storage& storage = *Storage::of(entry.array);
    if (entry.direct)
      recorder_for(storage).move_to_device(storage, entry.mode != Mode::overwrite || !region_of(entry.array).whole());
    if (has_own_memory(storage) && !storage.foreign && !entry.direct && !storage.lives_on_host() &&
        (must_share(entry) || region_of(entry.array).whole())) {
      recorder_for(storage).move_to_host(storage, must_share(entry) || entry.mode != Mode::overwrite);
    }
  }
  std::vector<Placed> places;
  for (Entry& entry : arrays_) {
    if (entry.array.shape.size() == 0) {
      places.push_back({layout_of(entry.array)});
      continue;
    }
    const Storage& storage = *Storage::of(entry.array);
    const Region region = part_region_of(entry.array);
    if (entry.in_host_copy) {
      task.add_claim(*storage.device, region, entry.mode, HostTask::Where::nowhere);
      const Mode mode = entry.mode == Mode::read ? Mode::read : Mode::update;
      places.push_back({layout_of(entry.array), task.add_claim(*storage.device, {}, mode, HostTask::Where::host),
                        storage.type.size_bytes});
      continue;
    }
    if (!storage.host && entry.direct) {
      const auto where = entry.mode == Mode::read ? HostTask::Where::anywhere : HostTask::Where::block;
      places.push_back({layout_of(entry.array), task.add_claim(*storage.device, region, entry.mode, where),
                        storage.type.size_bytes, true});
      continue;
    }
    const bool snapshot = snapshots_ && entry.mode == Mode::read && !must_share(entry);
    if (has_own_memory(storage) ? !storage.host : snapshot) {
      places.push_back(stage(entry, task));
      continue;
    }
    places.push_back(
        {layout_of(entry.array), task.add_claim(storage.buffer(), region, entry.mode), storage.type.size_bytes});
  }
  return places;
}

HostAccess::Placed HostAccess::stage(Entry& entry, HostTask& task) {
  const Storage& storage = *Storage::of(entry.array);
  Recorder& recorder = recorder_for(storage);
  const bool keep = entry.mode != Mode::overwrite;
  Handle compact = entry.array;
  if (keep && (!has_own_memory(storage) || storage.lives_on_host() || !region_of(compact).contiguous())) {
    compact = new_array(storage.engine, storage.type, entry.array.shape);
    record_copy(recorder, entry.array, compact);
  }
  if (has_own_memory(storage)) {
    entry.staged = storage.engine.make_buffer(Space::host, compact.shape.size(), storage.type.size_bytes);
    if (keep) recorder.download(*Storage::of(compact), region_of(compact), *entry.staged);
  } else {
    entry.staged = Storage::of(compact)->device;
  }
  staged_bytes_ += entry.staged->size_bytes();
  Placed placed{{.shape = entry.array.shape}, task.add_claim(*entry.staged, {}, entry.mode), storage.type.size_bytes};
  set_contiguous_strides(placed.layout);
  return placed;
}

void HostAccess::put_on_stream(HostTask& task) {
  for (Recorder& recorder : recorders_) recorder.put_on_stream(task);
}

void HostAccess::post(const std::shared_ptr<HostTask>& task, bool behind) {
  if (behind && recorders_.size() == 1 && !task->writes()) return recorders_.front().post_behind(task);
  for (Recorder& recorder : recorders_) recorder.post(task);
}

void HostAccess::write_back() {
  for (Entry& entry : arrays_) {
    if (entry.mode == Mode::read) continue;
    if (entry.original.storage) record_copy(recorder_for(*Storage::of(entry.array)), entry.array, entry.original);
    if (!entry.staged) continue;
    const Storage& storage = *Storage::of(entry.array);
    const Handle written = new_array(storage.engine, storage.type, entry.array.shape);
    Storage::of(written)->host = std::move(entry.staged);
    record_copy(recorder_for(storage), written, entry.array);
  }
}

void HostAccess::commit() {
  for (Recorder& recorder : recorders_) recorder.unlock();
  for (Recorder& recorder : recorders_) recorder.commit();
  recorders_.clear();
}

void for_each_run(const Handle& layout, std::size_t element_bytes,
                  const std::function<void(std::size_t, std::int64_t)>& take) {
  Region region = region_of(layout, layout.shape, 0);
  region.offset = 0;
  for_each_run(region, 0, layout.shape.size(),
               [&](std::int64_t offset, std::int64_t count) { take(offset * element_bytes, count); });
}

void check_count(const Handle& array, std::size_t count, const Origin& origin) {
  if (std::cmp_not_equal(array.shape.size(), count)) {
    fail<ShapeError>(origin, "it needs an array of {} element{}, but the shape {} has {}", count, count == 1 ? "" : "s",
                     describe(array.shape), array.shape.size());
  }
}

}  // namespace rill::detail
