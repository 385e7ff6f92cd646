#include <array>

#include "array/arrays.hpp"
#include "array/calls.hpp"
#include "array/checks.hpp"
#include "array/host_access.hpp"
#include "array/idle_copy.hpp"
#include "array/transfer.hpp"
#include "compile/builtins.hpp"
#include "runtime/post_gate.hpp"

namespace rill::detail {
namespace {

/// Marks an array whose write stopped midway with the exception that is being handled, and throws that.
[[noreturn]] void fail_midway(const Handle& array, const Origin& origin) {
  const FailurePtr failure = report_failure(std::current_exception(), origin);
  Storage& storage = *Storage::of(array);
  post_gate(storage.engine, ended_future(failure), origin, {}, [&](Recorder& recorder, const auto& task) {
    task->add_claim(storage.buffer(), part_region_of(array), Mode::overwrite);
    recorder.post(task);
  });
  failure->raise();
}

}  // namespace

void record_copy(Recorder& recorder, const Handle& from, const Handle& to) {
  const Storage& source = *Storage::of(from);
  Storage& target = *Storage::of(to);
  if (source.host && !recorder.recording() && !target.lives_on_host() && &source != &target && from.shape == to.shape) {
    const Region from_region = region_of(from);
    const Region to_region = region_of(to);
    if (from_region.contiguous() && to_region.contiguous()) {
      recorder.move_to_device(target, !to_region.whole());
      return recorder.upload(*source.host, from_region, target, to_region);
    }
  }
  const std::array arguments{Argument{&to, nullptr}, Argument{&from, nullptr}};
  record_map(recorder, copy_function(target.type), to.shape, arguments.data());
}

void carry(const Handle& from, const Handle& to, const Origin& origin) {
  Recorder recorder(Storage::of(to)->engine, origin);
  recorder.check_loans(*Storage::of(from), Mode::read);
  recorder.check(*Storage::of(to), Mode::overwrite);
  record_copy(recorder, from, to);
  recorder.commit();
}

void copy(const Handle& from, const Handle& to, CallSite site) {
  const Origin origin{"copy", site};
  check_broadcast(from.shape, to.shape, origin);
  if (to.shape.size() == 0) return;
  Storage& target = *Storage::of(to);
  check_use(from, Mode::read, origin);
  if (&Storage::of(from)->engine != &target.engine) {
    if (from.shape == to.shape) return copy_through_host(from, to, origin);
    return copy(clone(from, Device(target.engine), site), to, site);
  }
  check_use(to, Mode::overwrite, origin);
  carry(from, to, origin);
}

Handle clone(const Handle& from, Device device, CallSite site) {
  if (!from.storage) return {};
  Handle result = checked_array(device.engine(), Storage::of(from)->type, from.shape, {"copy", site});
  copy(from, result, site);
  return result;
}

Handle clone(const Handle& from, CallSite site) { return from.storage ? clone(from, device_of(from), site) : Handle{}; }

void fill(const Handle& to, const void* value, CallSite site) {
  if (to.shape.size() == 0) return;
  const ElementType type = Storage::of(to)->type;
  if (type.size_bytes > max_argument_bytes / 4)
    return copy(make_array(type, {}, value, 1, device_of(to), site), to, site);
  const std::array arguments{Argument{&to, nullptr}, Argument{nullptr, value}};
  call_map(copy_function(type), arguments.data(), {"fill", site});
}

void write_from(const Handle& array, const void* from, std::size_t count, CallSite site) {
  const Origin origin{"copy_from", site};
  check_count(array, count, origin);
  if (count == 0 || write_if_at_rest(array, from, origin)) return;
  if (is_worth_a_direct_copy(array) && is_at_rest(array)) return write_directly(array, from, origin);
  // The values go to new memory, so the caller waits for none of the array's uses; in pieces, so there is room.
  const Storage& storage = *Storage::of(array);
  const std::uint64_t piece_bytes =
      std::min<std::uint64_t>(storage.engine.pool(Space::device).room_bytes() / 8, 1 << 30);
  const auto step =
      static_cast<std::int64_t>(std::max<std::uint64_t>(piece_bytes, direct_bytes) / storage.type.size_bytes + 1);
  const auto flat = array.shape.size() > step ? reshaped(array, {count}) : std::nullopt;
  if (!flat) return copy(make_array(storage.type, array.shape, from, count, device_of(array), site), array, site);
  for (std::int64_t at = 0; at < array.shape.size(); at += step) {
    const Handle piece = slice(*flat, 0, at, std::min(at + step, array.shape.size()), 1, site);
    try {
      copy(make_array(storage.type, piece.shape, static_cast<const std::byte*>(from) + at * storage.type.size_bytes,
                      piece.shape.size(), device_of(array), site),
           piece, site);
    } catch (const Error&) {
      if (at > 0) fail_midway(array, origin);
      throw;
    }
    storage.engine.flush();
  }
}

}  // namespace rill::detail
