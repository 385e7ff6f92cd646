#pragma once

// Sharing device memory with other code, by raw pointers.

#include <functional>
#include <memory>
#include <rill/array.hpp>
#include <rill/detail/exchange.hpp>

namespace rill {
namespace detail {

void* expose(const Handle& array, CallSite site);

/// const unless the elements may be written through Source.
template <class Source>
using Seen = std::conditional_t<ElementsOf<Source, ElementOf<Source>>, ElementOf<Source>, const ElementOf<Source>>;

}  // namespace detail

/// Other code's contiguous elements on `device`, in place. Rill's work on them waits for what is on `producer` now.
/// They must stay until the last slice is gone and its work has ended: `release`, if given, is called then, on one of
/// Rill's threads, and sync() waits for that. Throws Error if they overlap other wrapped elements and either may write.
template <class T>
Slice<T> wrap(T* first, const Shape& shape, Device device = default_device(), ForeignStream producer = {},
              std::function<void()> release = nullptr, CallSite site = CallSite::here()) {
  using Plain = std::remove_const_t<T>;
  const detail::ForeignElements elements{
      const_cast<Plain*>(first), 0, shape.rank(), shape.begin(), nullptr, detail::element_type<Plain>,
      !std::is_const_v<T>};
  if (!release) release = [] {};
  return Slice<T>(detail::adopt(elements, device, producer, std::move(release), "wrap", site));
}

/// The elements of an array, on its device, for as long as a copy of this exists.
template <class T>
class Lent {
 public:
  Lent(const detail::Handle& array, ForeignStream consumer, CallSite site)
      : elements_(detail::lend_on_device(array, std::is_const_v<T> ? detail::Mode::read : detail::Mode::update,
                                         consumer, "lend", site)),
        shape_(array.shape),
        strides_(array.strides) {}

  /// The first element, or null if there is none.
  T* data() const& noexcept { return static_cast<T*>(elements_.first); }
  const Shape& shape() const noexcept { return shape_; }
  /// In elements.
  std::int64_t stride(int axis) const { return strides_.at(axis); }

 private:
  detail::LentElements elements_;
  Shape shape_;
  std::array<std::int64_t, max_rank> strides_;
};

/// Lends an array or slice to code that works on the stream `consumer`. That stream waits for Rill's earlier work on
/// the elements, and Rill's later work waits for what is on it when the loan ends. Until then a call that would
/// conflict throws Error: any use of the array if `source` is mutable, a write if it is const.
template <detail::ArrayLike Source>
[[nodiscard]] Lent<detail::Seen<Source>> lend(Source&& source, ForeignStream consumer = {},
                                              CallSite site = CallSite::here()) {
  return {source.handle(), consumer, site};
}

/// The device's address of the first element, for a struct that is passed to a native kernel. It holds for as long as
/// the array's storage does. It orders nothing: use it only in Ops.
template <detail::ArrayLike Source>
detail::Seen<Source>* address_of(Source&& source, CallSite site = CallSite::here()) {
  return static_cast<detail::Seen<Source>*>(detail::expose(source.handle(), site));
}

}  // namespace rill
