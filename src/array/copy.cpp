#include <array>

#include "array/arrays.hpp"
#include "array/calls.hpp"
#include "array/host_access.hpp"
#include "compile/builtins.hpp"

namespace rill::detail {

void record_copy(Recorder& recorder, const Handle& from, const Handle& to) {
  const Storage& source = *Storage::of(from);
  Storage& target = *Storage::of(to);
  if (source.host && !recorder.recording() && &source != &target && from.shape == to.shape) {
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

void copy(const Handle& from, const Handle& to, CallSite site) {
  const Origin origin{"copy", site};
  check_broadcast(from.shape, to.shape, origin);
  if (to.shape.size() == 0) return;
  Storage& target = *Storage::of(to);
  if (&Storage::of(from)->engine != &target.engine) {
    if (from.shape == to.shape) return copy_through_host(from, to, origin);
    return copy(clone(from, Device(target.engine), site), to, site);
  }
  Recorder recorder(target.engine, origin);
  recorder.check(*Storage::of(from), Mode::read);
  recorder.check(target, Mode::overwrite);
  record_copy(recorder, from, to);
  recorder.commit();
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
  check_count(array, count, {"copy_from", site});
  if (count > 0)
    copy(make_array(Storage::of(array)->type, array.shape, from, count, device_of(array), site), array, site);
}

}  // namespace rill::detail
