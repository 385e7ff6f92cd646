#include <atomic>

#include "array/arrays.hpp"

namespace rill::detail {

void check_axis(const Shape& shape, int axis, const Origin& origin) {
  if (axis < 0 || axis >= shape.rank())
    fail<ShapeError>(origin, "there is no axis {} in the shape {}", axis, describe(shape));
}

Shape without_axis(const Shape& shape, int axis) {
  std::array<std::int64_t, max_rank> extents{};
  std::copy(shape.begin() + axis + 1, shape.end(), std::copy_n(shape.begin(), axis, extents.begin()));
  return Shape(std::span(extents.data(), shape.rank() - 1));
}

std::int64_t extent(const Handle& array, int axis, CallSite site) {
  check_axis(array.shape, axis, {"extent", site});
  return array.shape[axis];
}

Handle slice(const Handle& array, int axis, std::int64_t low, std::int64_t high, std::int64_t step, CallSite site) {
  const Origin origin{"slice", site};
  check_axis(array.shape, axis, origin);
  if (low < 0 || low > high || high > array.shape[axis]) {
    fail<ShapeError>(origin, "[{}, {}) is not within axis {} of the shape {}; it needs 0 <= low <= high <= {}", low,
                     high, axis, describe(array.shape), array.shape[axis]);
  }
  if (step < 1) fail<ShapeError>(origin, "the step is {}, but it must be at least 1", step);
  Handle result = array;
  result.offset += low * array.stride(axis);
  result.shape[axis] = step == 1 || low == high ? high - low : (high - low - 1) / step + 1;
  if (result.shape[axis] > 1) result.stride(axis) *= step;
  result.whole = array.whole && result.shape[axis] == array.shape[axis];
  return result;
}

Handle select(const Handle& array, int axis, std::int64_t index, CallSite site) {
  const Origin origin{"select", site};
  check_axis(array.shape, axis, origin);
  if (index < 0 || index >= array.shape[axis]) {
    fail<ShapeError>(origin, "{} is not an index of axis {} of the shape {}", index, axis, describe(array.shape));
  }
  Handle result = array;
  result.shape = without_axis(array.shape, axis);
  for (int later = axis; later < result.shape.rank(); ++later) result.stride(later) = array.stride(later + 1);
  result.offset += index * array.stride(axis);
  result.whole = false;
  return result;
}

std::uint64_t new_partition(const Handle& array, CallSite site) {
  static std::atomic<std::uint64_t> partitions{0};
  if (array.part.partition != 0) fail<Error>({"parts", site}, "this is a part already; ask the array for more parts");
  return ++partitions;
}

}  // namespace rill::detail
