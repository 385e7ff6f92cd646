#pragma once

// Kernels see this file too, compiled with RILL_KERNEL_SOURCE and without its includes. A View has the same layout
// on both sides.

#include <cstdint>
#include <rill/detail/strided_iterator.hpp>
#include <rill/detail/view_owner.hpp>
#include <type_traits>

namespace rill {

/// Where an index kernel is in its range; `i[0]` is the slowest axis.
template <int Rank>
struct Index {
  std::int64_t along[Rank];

  constexpr std::int64_t operator[](int axis) const { return along[axis]; }
  constexpr std::int64_t& operator[](int axis) { return along[axis]; }
};

/// A map kernel's parameter that is only written, so that its old contents are neither read nor waited for.
/// An element that the body leaves alone becomes zero.
template <class T>
class Out {
 public:
  constexpr explicit Out(T& element) : element_(&element) {}
  Out(const Out&) = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator,*-self-assignment,cert-oop54-cpp): as a reference does.
  constexpr T& operator=(const T& value) const { return *element_ = value; }
  constexpr T& operator=(const Out& other) const { return *element_ = *other; }
  // NOLINTEND(misc-unconventional-assign-operator,*-self-assignment,cert-oop54-cpp)
  constexpr T& operator*() const { return *element_; }
  constexpr T* operator->() const { return element_; }

 private:
  T* element_;
};

#ifndef RILL_KERNEL_SOURCE
namespace detail {

/// An array or slice that can be seen as elements of type T: a const T takes any, a mutable T takes mutable ones.
template <class Source, class T>
concept ElementsOf = std::is_same_v<typename std::remove_cvref_t<Source>::value_type, std::remove_const_t<T>> &&
                     requires(Source& source) { source.handle(); } &&
                     (std::is_const_v<T> || requires(Source& source) { source.writable_handle(); });

}  // namespace detail
#endif

/// The elements of an array, inside a kernel or a host function. `View<const T>` only reads. Indices are checked only
/// in kernels, with RILL_MODE=check.
///
/// Outside those, a View made from an array only stands for it and keeps it alive, so that it can be a member of a
/// struct that is passed to a kernel. Its elements cannot be reached there.
template <class T, int Rank = 1, bool Overwritten = false>
class View {
 public:
  View() = default;

  template <class U, bool OtherOverwritten>
  View(const View<U, Rank, OtherOverwritten>& other)
    requires(std::is_same_v<const U, T> || std::is_same_v<U, T>)
  {
    assign(other);
  }

#ifndef RILL_KERNEL_SOURCE
  template <detail::ElementsOf<T> Source>
  View(Source&& array, CallSite site = CallSite::here()) {  // NOLINT(bugprone-forwarding-reference-overload)
    detail::attach_view(this, Rank, array.handle(), site);
    announce();
  }
  View(const View& other) { assign(other); }
  View& operator=(const View&) = default;
  ~View() = default;

  detail::StridedIterator<T> begin() const
    requires(Rank == 1)
  {
    return {data_, strides_[0], 0};
  }
  detail::StridedIterator<T> end() const
    requires(Rank == 1)
  {
    return {data_, strides_[0], extents_[0]};
  }
#endif

  template <class... I>
  T& operator()(I... indices) const
    requires(sizeof...(I) == Rank)
  {
#ifdef RILL_CHECKED
    if (const Index<Rank + 1> index{static_cast<std::int64_t>(indices)...}; !admits(index.along)) return stand_in();
#endif
    std::int64_t offset = 0;
    [[maybe_unused]] int axis = 0;
    ((offset += static_cast<std::int64_t>(indices) * stride(axis++)), ...);
    return data_[offset];
  }

  T& operator[](std::int64_t index) const
    requires(Rank == 1)
  {
#ifdef RILL_CHECKED
    if (!admits(&index)) return stand_in();
#endif
    return data_[index * stride(0)];
  }

  template <int IndexRank>
  T& operator[](const Index<IndexRank>& index) const
    requires(IndexRank == Rank)
  {
#ifdef RILL_CHECKED
    if (!admits(index.along)) return stand_in();
#endif
    std::int64_t offset = 0;
#ifdef RILL_OPENCL
#pragma unroll  // PoCL unrolls no loop by itself.
#endif
    for (int axis = 0; axis < Rank; ++axis) offset += index[axis] * stride(axis);
    return data_[offset];
  }

  /// The first element. The others lie at the strides, which are 1 only for contiguous data.
  T* data() const {
#ifdef RILL_CHECKED
    if (owner_[0] != 0 && !std::is_const_v<T>) reinterpret_cast<detail::ViewCheck*>(owner_[0])->has_escaped = 1;
#endif
    return data_;
  }
  std::int64_t extent(int axis) const { return extents_[axis]; }

  /// In elements.
  std::int64_t stride(int axis) const {
#ifdef RILL_UNIT_STRIDES
    if (axis == Rank - 1) return 1;
#endif
    return strides_[axis];
  }

  std::int64_t size() const {
    std::int64_t product = 1;
    for (int axis = 0; axis < Rank; ++axis) product *= extents_[axis];
    return product;
  }

 private:
  template <class, int, bool>
  friend class View;

  template <class Other>
  void assign(const Other& other) {
    data_ = other.data_;
    for (int axis = 0; axis < Rank; ++axis) {
      extents_[axis] = other.extents_[axis];
      strides_[axis] = other.strides_[axis];
    }
#ifndef RILL_KERNEL_SOURCE
    owner_ = other.owner_;
    announce();
#elif defined(RILL_CHECKED)
    owner_[0] = other.owner_[0];
    owner_[1] = other.owner_[1];
#endif
  }

#ifdef RILL_CHECKED
  bool admits(const std::int64_t* index) const {
    return owner_[0] == 0 ||
           reinterpret_cast<detail::ViewCheck*>(owner_[0])->admits(Rank, index, extents_, strides_, owner_[1]);
  }
  T& stand_in() const { return *reinterpret_cast<T*>(owner_[0] + detail::ViewCheck::stand_in_offset); }
#endif

#ifdef RILL_KERNEL_SOURCE
  std::uint64_t owner_[2] = {};
#else
  void announce() {
    using detail::Mode;
    constexpr Mode written = Overwritten ? Mode::overwrite : Mode::update;
    detail::ViewListener::announce({this, Rank, std::is_const_v<T> ? Mode::read : written});
  }

  detail::ViewOwner owner_;
#endif
  T* data_ = nullptr;
  std::int64_t extents_[Rank == 0 ? 1 : Rank] = {};
  std::int64_t strides_[Rank == 0 ? 1 : Rank] = {};
};

/// A view whose every element the kernel or host function writes, and none of which it reads first.
/// The old contents are not transferred, and a failure that marked them is cleared.
template <class T, int Rank = 1>
using OutView = View<T, Rank, true>;

}  // namespace rill
