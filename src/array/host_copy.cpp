// Copies that the host makes in the background: between devices, and from and to the program's own memory.
#include <rill/detail/elements.hpp>

#include "array/arrays.hpp"
#include "array/checks.hpp"
#include "array/function_task.hpp"
#include "array/transfer.hpp"
#include "runtime/future_task.hpp"
#include "runtime/process.hpp"
#include "runtime/recording.hpp"

namespace rill::detail {
namespace {

using Places = std::vector<HostAccess::Placed>;

Handle all_of(Handle array) {
  array.part = {};
  return array;
}

/// Queues the copy now, or at each launch of the graph that is being recorded.
std::shared_ptr<FutureState> queue_copy(const Handle& array, Mode mode, const Origin& origin, Recording::Call queue) {
  check_may_queue(origin);
  if (array.shape.size() == 0) return ended_future();
  auto future = now_or_recorded(origin, std::move(queue));
  if (Recording* recording = current_scope().recording) recording->use(*Storage::of(array), mode);
  return future;
}

/// Ends as `last` does, but not before `first`.
std::shared_ptr<FutureState> ending_after(FutureState& first, const std::shared_ptr<FutureState>& last) {
  auto result = std::make_shared<FutureState>(last->ticket());
  first.on_complete(
      [result, last] { last->on_complete([result, last] { result->complete(nullptr, last->failure()); }); });
  return result;
}

}  // namespace

void copy_through_host(const Handle& from, const Handle& to, const Origin& origin) {
  if (needs_packing(to)) return copy(clone(from, device_of(to), origin.site), to, origin.site);
  queue_copy(to, Mode::overwrite, origin, [source = packed_for_reading(from, origin.site), to, origin] {
    // Between two devices that do not reach each other, the source is brought to the host.
    const bool both = is_worth_a_direct_copy(source) && is_worth_a_direct_copy(to);
    const bool peers = both && Storage::of(to)->engine.backend().reaches(Storage::of(source)->engine.backend());
    HostAccess access(origin, false);
    access.add(source, Mode::read, !both || peers);
    access.add(all_of(to), Mode::overwrite, true);
    return post_body(access, Runs::as_a_copy, [](const HostTask& task, const Places& places) {
      const auto is_packed = [](const HostAccess::Placed& place) {
        return region_of(place.layout, place.layout.shape, 0).contiguous();
      };
      if (is_packed(places[0]) && (places[1].is_on_device(task) || !places[0].is_on_device(task))) {
        copy_in(task, places[1], places[0].address(task), places[0].is_on_device(task));
      } else if (is_packed(places[1]) && !places[1].is_on_device(task)) {
        copy_out(task, places[0], places[1].address(task));
      } else {
        const auto gathered =
            std::make_unique_for_overwrite<std::byte[]>(places[0].layout.shape.size() * places[0].element_bytes);
        copy_out(task, places[0], gathered.get());
        copy_in(task, places[1], gathered.get());
      }
      return Outcome{};
    });
  });
}

std::shared_ptr<FutureState> download(const Handle& array, void* to, std::size_t count, CallSite site) {
  const Origin origin{"download", site};
  check_count(array, count, origin);
  check_use(array, Mode::read, origin);
  return queue_copy(array, Mode::read, origin, [array, to, origin] {
    HostAccess access(origin, false);
    access.add(packed_for_reading(array, origin.site), Mode::read, true);
    return post_body(access, Runs::as_a_copy, [to](const HostTask& task, const Places& places) {
      copy_out(task, places[0], to);
      return Outcome{};
    });
  });
}

std::shared_ptr<FutureState> upload(const Handle& array, const void* from, std::size_t count, CallSite site) {
  const Origin origin{"upload", site};
  check_count(array, count, origin);
  return queue_copy(array, Mode::overwrite, origin, [array, from, origin] {
    HostAccess access(origin, false);
    const Handle target =
        needs_packing(array) ? new_array(Storage::of(array)->engine, Storage::of(array)->type, array.shape) : array;
    access.add(all_of(target), Mode::overwrite, true);
    const auto copied = post_body(access, Runs::as_a_copy, [from](const HostTask& task, const Places& places) {
      copy_in(task, places[0], from);
      return Outcome{};
    });
    if (target.storage.get() != array.storage.get()) copy(target, array, origin.site);
    Recorder recorder(Storage::of(array)->engine, origin);
    recorder.move_to_device(*Storage::of(array), true);
    recorder.commit();
    // On a lost device the second ends at once, while the copy may still read the program's memory.
    return ending_after(*copied, when_written(array, origin.site));
  });
}

std::shared_ptr<FutureState> fetch(const Handle& array, TakeRun take, std::shared_ptr<void> context, CallSite site) {
  const Origin origin{"fetch", site};
  check_may_wait(origin);
  HostAccess access(origin, false);
  access.add(array, Mode::read);
  return post_body(
      access, Runs::as_a_copy, [take, context = std::move(context)](const HostTask& task, const Places& places) {
        if (const std::byte* first = places[0].address(task)) {
          for_each_run(places[0].layout, places[0].element_bytes,
                       [&](std::size_t offset, std::int64_t count) { take(context.get(), first + offset, count); });
        }
        return Outcome{context};
      });
}

std::shared_ptr<FutureState> when_written(const Handle& array, CallSite site) {
  const Origin origin{"ready", site};
  check_may_wait(origin);
  if (array.shape.size() == 0) return ended_future();
  const Storage& storage = *Storage::of(array);
  Recorder recorder(storage.engine, origin, {});
  recorder.check_loans(storage, Mode::read);
  auto future = recorder.when_written(storage.buffer(), part_region_of(array));
  recorder.commit();
  return future;
}

}  // namespace rill::detail
