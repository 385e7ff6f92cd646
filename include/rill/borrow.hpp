#pragma once

#include <iterator>
#include <rill/array.hpp>
#include <span>

namespace rill {
namespace detail {

Handle borrow(void* first, std::size_t count, const Shape& shape, ElementType type, bool writable, Device device,
              CallSite site);
void end_borrow(const Handle& array, CallSite site);
/// The same, but a failure is left for the program's next wait.
void end_borrow_quietly(const Handle& array, CallSite site) noexcept;

template <class Values>
using BorrowedElement = std::remove_reference_t<decltype(*std::data(std::declval<Values&>()))>;

/// Memory that is contiguous, and that outlives the statement.
template <class Values>
concept Borrowable = requires(Values& values) {
  std::data(values);
  std::size(values);
} && (std::is_lvalue_reference_v<Values> || std::ranges::enable_borrowed_range<std::remove_cvref_t<Values>>);

}  // namespace detail

/// The program's own memory as an array, until finish() or the destructor. Meanwhile the program must leave it alone,
/// or only read it if T is const. After that, any use of it or of its slices throws Error.
template <class T>
class Borrowed : public Slice<T> {
 public:
  Borrowed(detail::Handle handle, CallSite site) noexcept : Slice<T>(std::move(handle)), site_(site) {}
  Borrowed(Borrowed&& other) noexcept : Slice<T>(other.rebind({})), site_(other.site_) {}
  /// Waits as finish() does. A failure that nobody has read is thrown by the program's next wait.
  ~Borrowed() { detail::end_borrow_quietly(this->handle(), site_); }

  using Slice<T>::operator=;
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment,cert-oop54-cpp): a copy onto itself changes nothing.
  Borrowed& operator=(const Borrowed& from) {
    Slice<T>::operator=(from);
    return *this;
  }

  /// Waits for the work on the elements. The memory then holds the result, or this throws the failure that marks it.
  void finish(CallSite site = CallSite::here()) { detail::end_borrow(this->handle(), site); }

 private:
  CallSite site_;
};

/// A vector, span or other contiguous range, with no copy. It may be larger than the device's memory.
/// Throws Error if it overlaps another borrow and either may write, and ShapeError if `shape` has another size.
template <detail::Borrowable Values, class T = detail::BorrowedElement<Values>>
Borrowed<T> borrow(Values&& values, const Shape& shape, Device device = default_device(),
                   CallSite site = CallSite::here()) {
  using Plain = std::remove_const_t<T>;
  return {detail::borrow(const_cast<Plain*>(std::data(values)), std::size(values), shape, detail::element_type<Plain>,
                         !std::is_const_v<T>, device, site),
          site};
}

template <detail::Borrowable Values, class T = detail::BorrowedElement<Values>>
Borrowed<T> borrow(Values&& values, Device device = default_device(), CallSite site = CallSite::here()) {
  return borrow(values, Shape{std::size(values)}, device, site);
}

}  // namespace rill
