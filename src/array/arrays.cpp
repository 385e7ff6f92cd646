#include "array/arrays.hpp"

#include <cstring>
#include <rill/detail/scope.hpp>

#include "array/transfer.hpp"
#include "base/settings.hpp"
#include "runtime/process.hpp"
#include "runtime/stream_state.hpp"

namespace rill::detail {

void set_contiguous_strides(Handle& array) {
  std::int64_t stride = 1;
  for (int axis = array.shape.rank() - 1; axis >= 0; --axis) {
    array.stride(axis) = stride;
    stride *= std::max<std::int64_t>(array.shape[axis], 1);
  }
}

Handle new_array(Engine& engine, ElementType type, const Shape& shape, Space space) {
  Handle array{.storage = Ref<Counted>(new Storage(engine, type, shape.size(), space)), .shape = shape, .whole = true};
  set_contiguous_strides(array);
  return array;
}

std::int64_t checked_size(const Shape& shape, std::int64_t element_bytes, const Origin& origin) {
  std::int64_t bytes = element_bytes;
  for (const std::int64_t extent : shape) {
    if (extent < 0) fail<ShapeError>(origin, "the shape {} has a negative extent", describe(shape));
    if (extent > 0 && __builtin_mul_overflow(bytes, extent, &bytes)) {
      fail<ShapeError>(origin, "the size of the shape {} overflows 63 bits", describe(shape));
    }
  }
  return shape.size();
}

void check_values(std::size_t count, const Shape& shape, ElementType type, const Origin& origin) {
  if (std::cmp_not_equal(count, checked_size(shape, type.size_bytes, origin)))
    fail<ShapeError>(origin, "{} values were given, but the shape {} has {}", count, describe(shape), shape.size());
}

Handle checked_array(Engine& engine, ElementType type, const Shape& shape, const Origin& origin) {
  check_may_queue(origin);
  if (type.alignment_bytes > block_alignment_bytes) {
    fail<Error>(origin, "the element type is aligned to {} bytes, but the most is {}", type.alignment_bytes,
                block_alignment_bytes);
  }
  const std::uint64_t size_bytes = checked_size(shape, type.size_bytes, origin) * type.size_bytes;
  if (size_bytes > engine.largest_array_bytes()) {
    fail<OutOfMemory>(origin, "{}", engine.pool(Space::device).describe_refusal(size_bytes));
  }
  return new_array(engine, type, shape);
}

Handle make_array(ElementType type, const Shape& shape, Device device, CallSite site) {
  Handle array = checked_array(device.engine(), type, shape, {"a new array", site});
  Storage::of(array)->starts_unwritten = settings().checks;
  return array;
}

Handle make_array(ElementType type, const Shape& shape, const void* data, std::size_t count, Device device,
                  CallSite site) {
  const Origin origin{"array", site};
  check_values(count, shape, type, origin);
  Engine& engine = device.engine();
  Handle array = checked_array(engine, type, shape, origin);
  if (count == 0) return array;
  fill_new(*Storage::of(array), data, origin);
  // Each launch of a graph starts from these values again.
  return current_scope().recording != nullptr ? clone(array, site) : array;
}

Device device_of(const Handle& array) { return array.storage ? Device(Storage::of(array)->engine) : default_device(); }

bool broadcasts_to(const Shape& from, const Shape& to) noexcept {
  const int missing = to.rank() - from.rank();
  for (int axis = 0; missing >= 0 && axis < from.rank(); ++axis) {
    if (from[axis] != 1 && from[axis] != to[axis + missing]) return false;
  }
  return missing >= 0;
}

void check_broadcast(const Shape& from, const Shape& to, const Origin& origin) {
  if (broadcasts_to(from, to)) return;
  fail<ShapeError>(origin, "the shape {} does not broadcast to the shape {}", describe(from), describe(to));
}

Handle broadcast_to(const Handle& array, const Shape& shape) {
  if (array.shape == shape) return array;
  Handle result{.storage = array.storage, .offset = array.offset, .shape = shape};
  for (int axis = 0; axis < shape.rank(); ++axis) result.stride(axis) = broadcast_stride(array, shape, axis);
  return result;
}

Broadcast broadcast(std::span<const Argument> arguments, const Origin& origin) {
  CommonDevice device(origin);
  Shape common;
  for (const Argument& argument : arguments) {
    if (argument.array == nullptr) continue;
    device.add(Storage::of(*argument.array));
    const Shape& shape = argument.array->shape;
    Shape longer = shape.rank() > common.rank() ? shape : common;
    const Shape& shorter = shape.rank() > common.rank() ? common : shape;
    for (int axis = 0; axis < shorter.rank(); ++axis) {
      std::int64_t& extent = longer[axis + longer.rank() - shorter.rank()];
      if (extent == 1) extent = shorter[axis];
      if (extent != shorter[axis] && shorter[axis] != 1) {
        fail<ShapeError>(origin, "the shapes {} and {} do not broadcast together", describe(common), describe(shape));
      }
    }
    common = longer;
  }
  return {&device.engine(), common};
}

Engine& common_engine(std::initializer_list<const Handle*> arrays, const Origin& origin) {
  CommonDevice device(origin);
  for (const Handle* array : arrays) device.add(Storage::of(*array));
  return device.engine();
}

Engine& CommonDevice::ambient() {
  const StreamState* stream = current_scope().stream;
  return stream != nullptr ? stream->engine : default_device().engine();
}

void CommonDevice::refuse(const Engine& other) const {
  fail<DeviceError>(origin_, "the arrays are on {} and on {}; copy one with to()", engine_->name(), other.name());
}

}  // namespace rill::detail
