#pragma once

// How a GPU reduces. Who combines what is fixed by the walk, never by which thread comes first.

namespace rill::kernel {

template <class Kernel, class T = typename Kernel::Reducer::Type>
RILL_INLINE T value_at(const char* arguments, Int index) {
  T value;
  Kernel::apply(arguments, Run<1, false>{index, 0}, &value);
  return value;
}

template <class Reducer, int Count, class T>
RILL_INLINE T fold_fixed(const T* values) {
  if constexpr (Count == 1) {
    return values[0];
  } else {
    return Reducer::combine(fold_fixed<Reducer, Count / 2>(values), fold_fixed<Reducer, Count / 2>(values + Count / 2));
  }
}

template <int Count, class Reducer, class T>
RILL_INLINE T fold_run(Reducer, const T* values) {
  return fold_fixed<Reducer, Count>(values);
}

/// A narrow value and its place in the run fit one integer, whose least is the winner. That needs consecutive places,
/// which an earlier stage's winners do not have; but at most two of those fit a vector.
template <int Count, class T, class I, bool Least>
  requires(sizeof(T) <= 2 && Count > 2)
RILL_INLINE Ranked<T, I> fold_run(FirstExtreme<T, I, Least>, const Ranked<T, I>* ranked) {
  constexpr int sign = Least ? 1 : -1;
  int best = std::numeric_limits<int>::max();
  RILL_UNROLL for (int k = 0; k < Count; ++k) best = std::min(best, ranked[k].value * (sign * 256) + k);
  return {T(sign * (best >> 8)), ranked[0].place + (best & 255)};
}

template <class Kernel, class Reducer = typename Kernel::Reducer, class T = typename Reducer::Type>
RILL_INLINE void reduce_rows(const char* arguments) {
  constexpr int width = Kernel::width;
  const auto walk = argument<ReductionWalk>(arguments + Kernel::walk_offset);
  const int shift = walk.team_shift;
  const int member = threadIdx.x & ((1 << shift) - 1);
  const auto result_of = [&](int offset) {
    return static_cast<Int>(argument<std::int64_t>(arguments + offset) >> shift);
  };
  const Int result =
      (Kernel::is_map ? result_of(8) : 0) + Int{blockIdx.x} * (Kernel::block_size >> shift) + (threadIdx.x >> shift);
  const bool wanted = result < result_of(0);
  T total = Reducer::identity();
  if (wanted) {
    const Int first = walk.first_index(result, walk.chunk);
    const Int end = std::min<Int>(first + walk.chunk, walk.slab_end(result));
    const int steps = (static_cast<int>(end - first) / width + (1 << shift) - 1 - member) >> shift;
    Int at = first + member * width;
#pragma unroll Kernel::unroll
    for (int step = 0; step < steps; ++step, at += width << shift) {
      T values[width];
      Kernel::apply(arguments, Run<width, Kernel::packed>{at, 1}, values);
      total = Reducer::combine(total, fold_run<width>(Reducer(), values));
    }
#pragma unroll(width == 4 && Kernel::unroll > 1 ? 3 : 1)
    for (int k = 0; k < width - 1; ++k) {
      if (at + k < end) total = Reducer::combine(total, value_at<Kernel>(arguments, at + k));
    }
  }
  total = team_total<Reducer, Kernel::block_size>(total, 1 << shift);
  if (member == 0 && wanted) static_cast<T*>(walk.results)[result] = total;
  if constexpr (Kernel::has_tail) {
    __syncthreads();
    if (member == 0 && result == 0) Kernel::tail(arguments, Run<1, false>{0, 0});
  }
}

template <class Kernel, class Reducer = typename Kernel::Reducer, class T = typename Reducer::Type>
RILL_INLINE void reduce_columns(const char* arguments) {
  constexpr int width = Kernel::width;
  const auto walk = argument<ReductionWalk>(arguments + Kernel::walk_offset);
  const Int result = (Int{blockIdx.x} * Kernel::block_size + threadIdx.x) * width;
  if (result >= walk.result_count) return;
  const Int end = walk.slab_end(result);
  Int at = walk.first_index(result, 1);
  const int steps = at + width <= end ? walk.per_slab.quotient(end - width - at) + 1 : 0;

  struct {
    T at[width];
  } totals;
  RILL_UNROLL for (T& total : totals.at) total = Reducer::identity();
  // Several rows are loaded before any is combined, in a short last round too.
  constexpr int round = Kernel::unroll;
  T values[round][width];
  const auto take_round = [&](int rows) {
    RILL_UNROLL for (int row = 0; row < round; ++row) {
      if (row < rows)
        Kernel::apply(arguments, Run<width, Kernel::packed>{at, 1}, values[row]), at += walk.per_slab.extent;
    }
    RILL_UNROLL for (int row = 0; row < round; ++row) {
      RILL_UNROLL for (int k = 0; k < width; ++k) {
        if (row < rows) totals.at[k] = Reducer::combine(totals.at[k], values[row][k]);
      }
    }
  };
#pragma unroll 1
  for (int step = round; step <= steps; step += round) take_round(round);
  take_round(steps % round);
  T* results = static_cast<T*>(walk.results) + result;
  using Piece = Bits<sizeof(totals), (sizeof(totals) < 16 ? sizeof(totals) : 16)>;
  *reinterpret_cast<Piece*>(results) = convert<Piece>(totals);
#pragma unroll 1
  for (; width > 1 && at < end; ++at, ++results) *results = Reducer::combine(*results, value_at<Kernel>(arguments, at));
}

}  // namespace rill::kernel
