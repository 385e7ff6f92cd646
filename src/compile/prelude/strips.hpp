#pragma once

// An index kernel of several axes, where OpenCL's device is a processor. Its compiler cannot vectorise across threads
// that each divide to find their coordinates. So a block is one thread, which takes a strip of indices row by row.

namespace rill::kernel {

template <int Rank>
struct Position<Rank, Row<Rank>> {
  Index<Rank> first;

  RILL_INLINE Position(const Row<Rank>& row, const char*) : first(row.start) {}

  template <class Parameter>
  RILL_INLINE Parameter index(std::int64_t k) const {
    return index_argument<Parameter>(first, k);
  }
};

template <class Kernel>
RILL_INLINE void each_strip(const char* arguments) {
  const std::int64_t begin = std::int64_t{blockIdx.x} * Kernel::work_per_block;
  each_row<Kernel>(arguments, begin, std::min(begin + Kernel::work_per_block, argument<std::int64_t>(arguments)),
                   nullptr);
}

}  // namespace rill::kernel
