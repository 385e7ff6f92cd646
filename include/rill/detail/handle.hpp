#pragma once

// Arrays and slices without their element type: what the typed headers pass to the library.

#include <array>
#include <cstddef>
#include <cstdint>
#include <rill/detail/counted.hpp>
#include <rill/device.hpp>
#include <rill/error.hpp>
#include <rill/shape.hpp>

namespace rill::detail {

/// `overwrite` promises to write every element and to read none.
enum class Mode : std::uint8_t { read, update, overwrite };

struct ElementType {
  std::uint32_t size_bytes;
  std::uint32_t alignment_bytes;
};

template <class T>
inline constexpr ElementType element_type{sizeof(T), alignof(T)};

/// One of the pieces that a call of parts() declared disjoint. Partition 0 means no such declaration.
struct Part {
  std::uint64_t partition : 48;
  std::uint64_t index : 16;
};

/// A window onto a storage. Offset and strides count elements. An array that was moved from has no storage.
struct Handle {
  Ref<Counted> storage;
  std::int64_t offset = 0;
  Shape shape{0};
  std::array<std::int64_t, max_rank> strides{1};
  Part part{};
  bool whole = false;  ///< Known to be all of the storage, in its order.
  /// Along its last axes, an index kernel whose range has a `first` keeps to the indices of that range.
  bool follows_range = false;
  /// How far it may read beyond those, from the last axis back.
  std::array<std::uint16_t, 3> margins{};

  std::int64_t stride(int axis) const noexcept { return *(strides.data() + axis); }
  std::int64_t& stride(int axis) noexcept { return *(strides.data() + axis); }
};

Handle make_array(ElementType type, const Shape& shape, Device device, CallSite site);
/// Copies `count` elements from `data` before it returns.
Handle make_array(ElementType type, const Shape& shape, const void* data, std::size_t count, Device device,
                  CallSite site);
Handle clone(const Handle& from, CallSite site);
Handle clone(const Handle& from, Device device, CallSite site);
Device device_of(const Handle& array);

Handle slice(const Handle& array, int axis, std::int64_t low, std::int64_t high, std::int64_t step, CallSite site);
Handle select(const Handle& array, int axis, std::int64_t index, CallSite site);
Handle reshape(const Handle& array, const Shape& shape, CallSite site);
/// Without `order`, the axes are reversed.
Handle transpose(const Handle& array, std::span<const int> order, CallSite site);
/// The array with another shape; in the same storage if that has room for `wanted` elements.
Handle resize(const Handle& array, ElementType type, const Shape& shape, std::int64_t wanted, CallSite site);
std::int64_t capacity(const Handle& array) noexcept;
std::int64_t extent(const Handle& array, int axis, CallSite site);
/// A partition number that no other call has returned. Throws if `array` is a part already.
std::uint64_t new_partition(const Handle& array, CallSite site);

void prefetch(const Handle& array, CallSite site);
void copy(const Handle& from, const Handle& to, CallSite site);
void fill(const Handle& to, const void* value, CallSite site);

using TakeRun = void (*)(void* context, const void* run, std::int64_t count);
/// Waits for the elements and passes them to `take` in order, one contiguous run at a time.
void read(const Handle& array, TakeRun take, void* context, const char* operation, CallSite site);
/// Waits for the elements and copies them. Throws ShapeError unless there are `count`.
void read_into(const Handle& array, void* to, std::size_t count, const char* operation, CallSite site);
/// Queues a write of `count` elements, which are copied before it returns.
void write_from(const Handle& array, const void* from, std::size_t count, CallSite site);

}  // namespace rill::detail
