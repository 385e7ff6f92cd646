#pragma once

// How a processor goes through a range of several axes.

namespace rill::kernel {

/// A run of indices in one row, whose coordinates are known.
template <int Rank>
struct Row {
  std::int64_t count;
  Index<Rank> start;
};

/// With one shape, each row's coordinates follow from the last one's, which is much quicker than dividing.
template <class Kernel, int Rank = Kernel::sole_rank>
RILL_INLINE void each_row(const char* arguments, std::int64_t begin, std::int64_t end,
                          typename Kernel::Reducer::Type* values) {
  const char* divisors = arguments + Kernel::sole_offset;
  const auto extent = [&](int axis) -> std::int64_t {
    return argument<Divisor>(divisors + (axis - 1) * sizeof(Divisor)).extent;
  };
  Row<Rank> row{0, coordinates<Rank>(begin, divisors)};
  const std::int64_t width = extent(Rank - 1);
  for (std::int64_t at = begin; at < end;) {
    row.count = std::min<std::int64_t>(end - at, width - row.start[Rank - 1]);
    std::int64_t rows = row.count < width ? 1 : (end - at) / width;
    if constexpr (Rank > 2) rows = std::min(rows, extent(Rank - 2) - row.start[Rank - 2]);
    for (; rows > 0; --rows, at += row.count, ++row.start[Rank - 2])
      Kernel::apply(arguments, row, values + (at - begin));
    row.start[Rank - 1] = 0;
    RILL_UNROLL for (int axis = Rank - 2; axis > 0; --axis) {
      if (row.start[axis] < extent(axis)) continue;
      row.start[axis] = 0;
      ++row.start[axis - 1];
    }
  }
}

}  // namespace rill::kernel
