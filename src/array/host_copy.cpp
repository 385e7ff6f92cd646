// Copies that the host makes in the background: between devices, and from and to the program's own memory.
#include <cstring>
#include <rill/detail/elements.hpp>

#include "array/function_task.hpp"
#include "runtime/future_task.hpp"
#include "runtime/process.hpp"
#include "runtime/recording.hpp"

namespace rill::detail {
namespace {

using Places = std::vector<HostAccess::Placed>;

void gather_from(const HostTask& task, const HostAccess::Placed& place, std::byte* to) {
  for_each_run(place.layout, place.element_bytes, [&](std::size_t offset, std::int64_t count) {
    to = std::copy_n(place.address(task) + offset, count * place.element_bytes, to);
  });
}

void scatter_to(const HostTask& task, const HostAccess::Placed& place, const std::byte* from) {
  for_each_run(place.layout, place.element_bytes, [&](std::size_t offset, std::int64_t count) {
    std::memcpy(place.address(task) + offset, from, count * place.element_bytes);
    from += count * place.element_bytes;
  });
}

Handle all_of(Handle array) {
  array.part = {};
  return array;
}

/// Queues the copy now, or at each launch of the graph that is being recorded.
std::shared_ptr<FutureState> queue_copy(const Handle& array, Mode mode, const Origin& origin, Recording::Call queue) {
  check_may_queue(origin);
  if (array.shape.size() == 0) return ended_future();
  Recording* recording = current_scope().recording;
  if (recording == nullptr) return queue();
  auto future = recording->add_call(origin, std::move(queue));
  recording->use(*Storage::of(array), mode);
  return future;
}

}  // namespace

void copy_through_host(const Handle& from, const Handle& to, const Origin& origin) {
  queue_copy(to, Mode::overwrite, origin, [from, to, origin] {
    HostAccess access(origin, false);
    access.add(from, Mode::read);
    access.add(all_of(to), Mode::overwrite);
    return post_body(access, Runs::as_a_copy, [](const HostTask& task, const Places& places) {
      const bool contiguous = region_of(places[0].layout, places[0].layout.shape, 0).contiguous();
      std::vector<std::byte> gathered(contiguous ? 0 : places[0].layout.shape.size() * places[0].element_bytes);
      if (!contiguous) gather_from(task, places[0], gathered.data());
      scatter_to(task, places[1], contiguous ? places[0].address(task) : gathered.data());
      return Outcome{};
    });
  });
}

std::shared_ptr<FutureState> download(const Handle& array, void* to, std::size_t count, CallSite site) {
  const Origin origin{"download", site};
  check_count(array, count, origin);
  return queue_copy(array, Mode::read, origin, [array, to, origin] {
    HostAccess access(origin, false);
    access.add(array, Mode::read);
    return post_body(access, Runs::as_a_copy, [to](const HostTask& task, const Places& places) {
      gather_from(task, places[0], static_cast<std::byte*>(to));
      return Outcome{};
    });
  });
}

std::shared_ptr<FutureState> upload(const Handle& array, const void* from, std::size_t count, CallSite site) {
  const Origin origin{"upload", site};
  check_count(array, count, origin);
  return queue_copy(array, Mode::overwrite, origin, [array, from, origin] {
    HostAccess access(origin, false);
    access.add(all_of(array), Mode::overwrite);
    post_body(access, Runs::as_a_copy, [from](const HostTask& task, const Places& places) {
      scatter_to(task, places[0], static_cast<const std::byte*>(from));
      return Outcome{};
    });
    Recorder recorder(Storage::of(array)->engine, origin);
    recorder.move_to_device(*Storage::of(array), true);
    recorder.commit();
    return when_written(array, origin.site);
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
  recorder.check(storage, Mode::read);
  const auto task = std::make_shared<ReadyTask>(origin);
  auto future = task->take_ticket(1);
  task->add_claim(storage.host ? *storage.host : *storage.device,
                  region_of(array, array.shape, storage.size, array.part), Mode::read);
  recorder.post_behind(task);
  task->unblock();
  recorder.commit();
  return future;
}

}  // namespace rill::detail
