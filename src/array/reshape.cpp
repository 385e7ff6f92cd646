#include <fmt/ranges.h>

#include "array/arrays.hpp"

namespace rill::detail {
namespace {

/// Replaces an extent of -1.
Shape completed(const Shape& shape, const Handle& array, const Origin& origin) {
  Shape result = shape;
  const auto* open = std::ranges::find(shape, -1);
  const int axis = static_cast<int>(open - shape.begin());
  if (open != shape.end()) result[axis] = 1;
  const std::int64_t known = checked_size(result, 1, origin);
  if (open != shape.end() && known > 0) result[axis] = array.shape.size() / known;
  if (result.size() != array.shape.size() || (open != shape.end() && known == 0)) {
    fail<ShapeError>(origin, "the shape {} has {} elements, which do not make the shape {}", describe(array.shape),
                     array.shape.size(), describe(shape));
  }
  return result;
}

Handle prefix(Handle all, std::int64_t offset, const Shape& shape) {
  all.offset = offset;
  all.shape = shape;
  all.whole = shape.size() == Storage::of(all)->size;
  set_contiguous_strides(all);
  return all;
}

}  // namespace

std::optional<Handle> reshaped(const Handle& array, const Shape& shape) {
  Handle result = array;
  result.shape = shape;
  set_contiguous_strides(result);
  if (array.whole || shape.size() <= 1) return result;
  // Each axis of the canonical form is as long as a constant stride allows, so the new axes must divide those.
  const Region region = region_of(array, array.shape, 0);
  std::int64_t from = region.rank;
  Region::Axis left{1, 1};
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (left.extent == 1 && shape[axis] > 1) left = region.axes[--from];
    if (left.extent % shape[axis] != 0) return std::nullopt;
    result.stride(axis) = left.stride;
    left = {left.extent / shape[axis], left.stride * shape[axis]};
  }
  return result;
}

Handle reshape(const Handle& array, const Shape& shape, CallSite site) {
  const Origin origin{"reshape", site};
  if (auto result = reshaped(array, completed(shape, array, origin))) return std::move(*result);
  fail<ShapeError>(
      origin, "the strides of this slice of shape {} do not allow the shape {} without a copy; call flatten() first",
      describe(array.shape), describe(shape));
}

Handle reshaped_or_copied(const Handle& array, const Shape& shape, CallSite site) {
  auto result = reshaped(array, shape);
  return result ? std::move(*result) : reshape(clone(array, site), shape, site);
}

Handle transpose(const Handle& array, std::span<const int> order, CallSite site) {
  const int rank = array.shape.rank();
  Handle result = array;
  unsigned taken = 0;
  for (int axis = 0; axis < rank && (order.empty() || std::ssize(order) == rank); ++axis) {
    const int from = order.empty() ? rank - 1 - axis : order[axis];
    if (from < 0 || from >= rank) break;
    taken |= 1U << from;
    result.shape[axis] = array.shape[from];
    result.stride(axis) = array.stride(from);
  }
  if (taken + 1 != 1U << rank || std::ssize(order) > rank) {
    fail<ShapeError>({"transpose", site}, "[{}] is not an order of the axes of the shape {}", fmt::join(order, ", "),
                     describe(array.shape));
  }
  result.whole = array.whole && rank < 2;
  return result;
}

std::int64_t capacity(const Handle& array) noexcept { return array.storage ? Storage::of(array)->size : 0; }

Handle resize(const Handle& array, ElementType type, const Shape& shape, std::int64_t wanted, CallSite site) {
  const Origin origin{"resize", site};
  const std::int64_t size = checked_size(shape, type.size_bytes, origin);
  const std::int64_t kept = std::min(size, array.shape.size());
  const std::int64_t needed = std::max(size, checked_size({wanted}, type.size_bytes, origin));
  Handle all = array;
  if (!array.storage || needed > capacity(array)) {
    Engine& engine = device_of(array).engine();
    const auto most = static_cast<std::int64_t>(engine.pool(Space::device).limit_bytes() / type.size_bytes);
    const std::int64_t roomy = wanted > 0 ? needed : std::min(capacity(array) + capacity(array) / 2, most);
    all = checked_array(engine, type, {std::max(needed, roomy)}, origin);
    if (kept > 0) carry(prefix(array, 0, {kept}), prefix(all, 0, {kept}), origin);
  }
  if (size > kept) fill(prefix(all, kept, {size - kept}), std::vector<std::byte>(type.size_bytes).data(), site);
  return prefix(std::move(all), 0, shape);
}

}  // namespace rill::detail
