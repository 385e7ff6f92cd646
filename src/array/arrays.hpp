#pragma once

#include <optional>
#include <rill/detail/kernel_call.hpp>

#include "runtime/storage.hpp"

namespace rill::detail {

/// A contiguous array with no memory yet. It checks nothing, and takes no lock.
Handle new_array(Engine& engine, ElementType type, const Shape& shape, Space space = Space::device);
/// The same, for a shape that a user's call implies: it throws if the device could never hold it.
Handle checked_array(Engine& engine, ElementType type, const Shape& shape, const Origin& origin);

/// The number of elements. Throws ShapeError for a negative extent, or if that many of `element_bytes` overflow.
std::int64_t checked_size(const Shape& shape, std::int64_t element_bytes, const Origin& origin);
/// Throws ShapeError unless the shape has that many.
void check_values(std::size_t count, const Shape& shape, ElementType type, const Origin& origin);

void set_contiguous_strides(Handle& array);

/// Whether an array of shape `from` can be repeated to fill `to`, by NumPy's rules.
bool broadcasts_to(const Shape& from, const Shape& to) noexcept;

void check_broadcast(const Shape& from, const Shape& to, const Origin& origin);
/// The array repeated, by strides of 0, to a shape that it broadcasts to. It may only be read.
Handle broadcast_to(const Handle& array, const Shape& shape);

struct Broadcast {
  Engine* engine;
  Shape shape;
};

/// The device of the arrays among the arguments, and the shape that they broadcast to. Throws if there is none.
Broadcast broadcast(std::span<const Argument> arguments, const Origin& origin);
Engine& common_engine(std::initializer_list<const Handle*> arrays, const Origin& origin);

void check_axis(const Shape& shape, int axis, const Origin& origin);
Shape without_axis(const Shape& shape, int axis);

/// Queues a copy within a device, between arrays that are not empty. The elements may be unwritten.
void carry(const Handle& from, const Handle& to, const Origin& origin);

/// The same elements with a shape of the same size, if the strides allow it.
std::optional<Handle> reshaped(const Handle& array, const Shape& shape);
/// The same, of a copy if they do not.
Handle reshaped_or_copied(const Handle& array, const Shape& shape, CallSite site);

/// Finds the device of a call's arrays.
class CommonDevice {
 public:
  explicit CommonDevice(const Origin& origin) : origin_(origin) {}

  /// Throws DeviceError if it is on another device than those before.
  void add(const Storage* storage) {
    if (storage == nullptr || &storage->engine == engine_) return;
    if (engine_ != nullptr) refuse(storage->engine);
    engine_ = &storage->engine;
  }

  /// If there were no arrays, that of the scope's stream, or else the default.
  Engine& engine() const { return engine_ != nullptr ? *engine_ : ambient(); }

 private:
  static Engine& ambient();
  [[noreturn]] void refuse(const Engine& other) const;

  const Origin& origin_;
  Engine* engine_ = nullptr;
};

}  // namespace rill::detail
