#pragma once

#include <compare>
#include <cstdint>
#include <iterator>
#include <type_traits>

namespace rill::detail {

/// Holds an index, not a moving pointer, since the end of a strided view can lie outside its array.
template <class T>
class StridedIterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_const_t<T>;
  using difference_type = std::int64_t;
  using pointer = T*;
  using reference = T&;

  StridedIterator() = default;
  StridedIterator(T* first, std::int64_t stride, std::int64_t index) : first_(first), stride_(stride), index_(index) {}

  T& operator[](std::int64_t n) const { return first_[(index_ + n) * stride_]; }
  T& operator*() const { return (*this)[0]; }
  T* operator->() const { return &**this; }

  StridedIterator& operator+=(std::int64_t n) {
    index_ += n;
    return *this;
  }
  StridedIterator& operator-=(std::int64_t n) { return *this += -n; }
  StridedIterator& operator++() { return *this += 1; }
  StridedIterator& operator--() { return *this -= 1; }
  StridedIterator operator++(int) { return ++*this - 1; }
  StridedIterator operator--(int) { return --*this + 1; }

  friend StridedIterator operator+(StridedIterator it, std::int64_t n) { return it += n; }
  friend StridedIterator operator+(std::int64_t n, StridedIterator it) { return it += n; }
  friend StridedIterator operator-(StridedIterator it, std::int64_t n) { return it -= n; }
  friend std::int64_t operator-(const StridedIterator& a, const StridedIterator& b) { return a.index_ - b.index_; }
  friend bool operator==(const StridedIterator& a, const StridedIterator& b) { return a.index_ == b.index_; }
  friend auto operator<=>(const StridedIterator& a, const StridedIterator& b) { return a.index_ <=> b.index_; }

 private:
  T* first_ = nullptr;
  std::int64_t stride_ = 0;
  std::int64_t index_ = 0;
};

}  // namespace rill::detail
