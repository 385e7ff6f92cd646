// Arrays in another library's memory.
//
// Kernels count on aligned blocks, so the storage starts at the aligned address before the first element, and ends with
// the last. What lies before and between the elements is not Rill's: only slices of the elements may be accessed, and
// the storage never moves to the host.

#include <fmt/ranges.h>

#include <bit>
#include <rill/detail/exchange.hpp>

#include "array/arrays.hpp"
#include "runtime/lease.hpp"
#include "runtime/process.hpp"

namespace rill::detail {
namespace {

Shape checked_shape(const ForeignElements& elements, const Origin& origin) {
  if (elements.rank < 0 || elements.rank > max_rank) {
    fail<ShapeError>(origin, "the tensor has rank {}, but Rill's arrays have 0 to {} axes", elements.rank, max_rank);
  }
  if (elements.rank > 0 && elements.extents == nullptr) fail<ShapeError>(origin, "the tensor's shape is null");
  const Shape shape(std::span(elements.extents, elements.rank));
  checked_size(shape, elements.type.size_bytes, origin);
  return shape;
}

/// The number of elements from the first to the last, or 0 if their bytes are too many to count.
std::int64_t reach_of(const Handle& layout, std::int64_t element_bytes) {
  const std::int64_t most = (std::int64_t{1} << 60) / element_bytes;
  std::int64_t reach = 1;
  for (int axis = 0; axis < layout.shape.rank(); ++axis) {
    if (layout.stride(axis) > 0 && layout.shape[axis] - 1 > (most - reach) / layout.stride(axis)) return 0;
    reach += (layout.shape[axis] - 1) * layout.stride(axis);
  }
  return reach;
}

/// Two indices of one element differ first at some axis, and moving both along it brings the lower to 0.
bool may_repeat_elements(Handle layout) {
  for (int axis = 0; axis < layout.shape.rank(); ++axis) {
    Handle rest = layout;
    rest.offset += layout.stride(axis);
    layout.shape[axis] = 1;
    if (--rest.shape[axis] == 0) continue;
    if (may_overlap(region_of(layout, layout.shape, 0), region_of(rest, rest.shape, 0))) return true;
  }
  return false;
}

/// A handle with no storage and no offset.
Handle checked_layout(const ForeignElements& elements, const Shape& shape, const Origin& origin) {
  Handle layout{.shape = shape};
  set_contiguous_strides(layout);
  if (elements.strides == nullptr) return layout;
  const auto refuse = [&](const char* reason) {
    fail<ShapeError>(origin, "the tensor has the shape {} and the strides [{}]; {}", describe(shape),
                     fmt::join(std::span(elements.strides, elements.rank), ", "), reason);
  };
  for (int axis = 0; axis < shape.rank(); ++axis) {
    // The stride of an axis with one index means nothing, and producers leave anything in it.
    if (shape[axis] > 1) layout.stride(axis) = elements.strides[axis];
    if (layout.stride(axis) < 0) refuse("Rill takes no negative stride, so make it contiguous first");
  }
  if (reach_of(layout, elements.type.size_bytes) == 0) refuse("they overflow an address");
  if (elements.writable && may_repeat_elements(layout)) refuse("its elements overlap, so ask for const ones");
  return layout;
}

Footprint checked_footprint(const ForeignElements& elements, Handle layout, bool needs_vectors, const Origin& origin) {
  const std::size_t element_bytes = elements.type.size_bytes;
  const std::int64_t reach = reach_of(layout, elements.type.size_bytes);
  if (elements.data == nullptr) fail<Error>(origin, "the tensor has elements, but its data is null");
  std::int64_t begin = 0;
  std::int64_t end = 0;
  if (reach == 0 ||
      __builtin_add_overflow(reinterpret_cast<std::uintptr_t>(elements.data), elements.byte_offset, &begin) ||
      __builtin_add_overflow(begin, reach * element_bytes, &end)) {
    fail<Error>(origin, "the tensor's byte offset {} and shape {} overflow an address", elements.byte_offset,
                describe(layout.shape));
  }
  // The CPU's kernels load from any address.
  if (needs_vectors && std::has_single_bit(element_bytes) && begin % element_bytes != 0) {
    fail<Error>(origin, "the first element is at {:#x}, which is not a multiple of its size, {}; copy the tensor first",
                begin, element_bytes);
  }
  if (begin % elements.type.alignment_bytes != 0) {
    fail<Error>(origin, "the first element is at {:#x}, which is not a multiple of its alignment, {}", begin,
                elements.type.alignment_bytes);
  }
  layout.offset = begin / element_bytes;
  return {region_of(layout, layout.shape, 0), element_bytes, static_cast<std::uintptr_t>(begin),
          static_cast<std::uintptr_t>(end), elements.writable};
}

}  // namespace

Handle adopt(const ForeignElements& elements, Device device, ForeignStream producer, std::function<void()> give_back,
             const char* operation, CallSite site) {
  const Origin origin{operation, site};
  check_may_queue(origin);
  Engine& engine = device.engine();
  const bool ordered = engine.needs_handshake(producer, origin);
  const Shape shape = checked_shape(elements, origin);
  if (shape.size() == 0) {
    Handle empty = new_array(engine, elements.type, shape);
    give_back();
    return empty;
  }
  engine.check_addresses(origin);
  Handle array = checked_layout(elements, shape, origin);
  const Footprint footprint = checked_footprint(elements, array, engine.backend().traits().own_memory, origin);
  // Elements of other sizes or places are never loaded as vectors.
  const bool regular = std::has_single_bit(footprint.element_bytes) && footprint.begin % footprint.element_bytes == 0;
  const std::uintptr_t base = footprint.begin - (regular ? footprint.begin % block_alignment_bytes : 0);
  auto block = std::make_unique<Block>(Block{reinterpret_cast<std::byte*>(base), footprint.end - base});
  if (ordered) engine.with_lanes(origin, [&](Lanes& lanes) { block->writes.add(lanes.mark_stream(producer)); });

  array.offset = (footprint.begin - base) / footprint.element_bytes;
  array.storage = Ref<Counted>(new Storage(engine, elements.type, block->size_bytes / footprint.element_bytes));
  Storage& storage = *Storage::of(array);
  storage.foreign = true;
  storage.device->adopt(std::move(block));
  storage.lease = take_lease(*storage.device, footprint, std::move(give_back), origin);
  storage.exposure = engine.outside().expose(*storage.device);
  return array;
}

}  // namespace rill::detail
