#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <rill/detail/elements.hpp>
#include <rill/slice.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace rill {

/// Owns n-dimensional data on one device, in row-major order. It is a value: a copy copies the elements.
/// It may be dropped while work on it is pending. Like a std::vector, one Array object may be used by many threads,
/// but not while another rebinds it.
template <class T>
class Array : public detail::Elements<T, const T> {
  static_assert(!std::is_const_v<T>, "write const Array<T>, or Slice<const T>");
  using Base = detail::Elements<T, const T>;

 public:
  /// An empty array of shape [0], as one that was moved from.
  Array() = default;
  explicit Array(detail::Handle handle) noexcept : Base(std::move(handle)) {}
  Array(const Array& other, CallSite site = CallSite::here()) : Base(detail::clone(other.handle(), site)) {}
  /// Passes the storage on; slices follow it.
  Array(Array&& other) noexcept : Base(other.rebind({})) {}
  ~Array() = default;

  template <class U>
  Array(const Slice<U>& elements, CallSite site = CallSite::here())
    requires std::is_same_v<const U, const T>
      : Base(detail::clone(elements.handle(), site)) {}

  /// With the same shape, assignment writes the elements: the array stays on its device, and its slices see them.
  /// With another shape it rebinds to a copy on the source's device, and old slices keep the old data.
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment,cert-oop54-cpp): a copy onto itself changes nothing.
  Array& operator=(const Array& from) { return *this = Slice<const T>(from); }

  // NOLINTNEXTLINE(performance-noexcept-move-constructor,bugprone-exception-escape): it may queue a copy.
  Array& operator=(Array&& from) {
    if (takes_elements_of(from.handle())) return *this = from;
    this->rebind(from.rebind({}));
    return *this;
  }

  template <class U>
  Array& operator=(const Slice<U>& from)
    requires std::is_same_v<const U, const T>
  {
    if (takes_elements_of(from.handle())) {
      detail::copy(from.handle(), this->handle(), {});
    } else {
      this->rebind(detail::clone(from.handle(), {}));
    }
    return *this;
  }

  /// Keeps the first elements, in row-major order, and adds zeros. Within the capacity it keeps its storage; beyond, it
  /// moves to one with room to grow, and old slices keep the old data.
  void resize(const Shape& shape, CallSite site = CallSite::here()) {
    this->rebind(detail::resize(this->handle(), detail::element_type<T>, shape, 0, site));
  }

  /// Makes room for that many elements.
  void reserve(std::int64_t elements, CallSite site = CallSite::here()) {
    this->rebind(detail::resize(this->handle(), detail::element_type<T>, this->shape(), elements, site));
  }
  std::int64_t capacity() const noexcept { return detail::capacity(this->handle()); }

  /// Exchanges the storages; slices follow them.
  friend void swap(Array& a, Array& b) noexcept { a.rebind(b.rebind(a.handle())); }

 private:
  bool takes_elements_of(const detail::Handle& from) const noexcept {
    return this->handle().storage && this->shape() == from.shape;
  }
};

// Factories throw ShapeError for a negative extent or a size that overflows, and OutOfMemory for a size that the device
// could never hold. Memory is taken when the elements are first needed.

/// An array whose elements are unspecified until they are written.
template <class T>
Array<T> empty(const Shape& shape, Device device = default_device(), CallSite site = CallSite::here()) {
  return Array<T>(detail::make_array(detail::element_type<T>, shape, device, site));
}

template <class T>
Array<T> full(const Shape& shape, const T& value, Device device = default_device(), CallSite site = CallSite::here()) {
  Array<T> result = empty<T>(shape, device, site);
  result.fill(value, site);
  return result;
}

/// An array whose bytes are all zero.
template <class T>
Array<T> zeros(const Shape& shape, Device device = default_device(), CallSite site = CallSite::here()) {
  Array<T> result = empty<T>(shape, device, site);
  detail::fill(result.handle(), std::array<std::byte, sizeof(T)>{}.data(), site);
  return result;
}

template <class T>
Array<T> ones(const Shape& shape, Device device = default_device(), CallSite site = CallSite::here()) {
  return full<T>(shape, T(1), device, site);
}

/// A copy of a vector, span or other sized range, which may change as soon as the call returns.
/// Throws ShapeError if `shape` has another number of elements.
template <class Values, class T = std::iter_value_t<decltype(std::begin(std::declval<const Values&>()))>>
Array<T> array(const Values& values, const Shape& shape, Device device = default_device(),
               CallSite site = CallSite::here()) {
  const auto from = [&](const void* data) {
    return Array<T>(detail::make_array(detail::element_type<T>, shape, data, std::size(values), device, site));
  };
  if constexpr (std::contiguous_iterator<decltype(std::begin(values))>) {
    return from(std::to_address(std::begin(values)));
  } else {
    using Packed = std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>;
    return from(std::vector<Packed>(std::begin(values), std::end(values)).data());
  }
}

template <class Values, class T = std::iter_value_t<decltype(std::begin(std::declval<const Values&>()))>>
Array<T> array(const Values& values, Device device = default_device(), CallSite site = CallSite::here()) {
  return array(values, Shape{std::size(values)}, device, site);
}

template <class T>
Array<T> array(std::initializer_list<T> values, Device device = default_device(), CallSite site = CallSite::here()) {
  return array(values, Shape{values.size()}, device, site);
}

}  // namespace rill
