#pragma once

#include <concepts>
#include <cstdint>
#include <rill/detail/handle.hpp>
#include <rill/shape.hpp>
#include <rill/view.hpp>

namespace rill {

/// The indices that an index kernel runs over: `Range{n}`, `Range{rows, columns}`. The last axis is the fastest.
template <int Rank>
class Range {
 public:
  template <std::integral... Extent>
  constexpr explicit Range(Extent... extents)
    requires(sizeof...(Extent) == Rank)
      : shape_(extents...) {}

  constexpr const Shape& shape() const noexcept { return shape_; }

  class First;

  /// Only the first `count` indices, or all if there are fewer. `count` is an array of one std::int64_t that the kernel
  /// reads on the device, so nobody waits for it.
  template <detail::ElementsOf<const std::int64_t> Count>
  First first(const Count& count) const
    requires(Rank == 1)
  {
    return {*this, count.handle()};
  }

 private:
  Shape shape_;
};

template <int Rank>
class Range<Rank>::First {
 public:
  Range all;
  detail::Handle count;
};

template <std::integral... Extent>
Range(Extent...) -> Range<sizeof...(Extent)>;

}  // namespace rill
