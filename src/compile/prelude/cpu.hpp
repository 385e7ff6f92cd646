#pragma once

// How a kernel runs on the CPU: in runs of indices that stay within one row of every operand, so that the loop over a
// run has constant strides and vectorises. No iteration depends on another, whatever the compiler can prove.

#ifdef __clang__
#define RILL_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define RILL_INDEPENDENT _Pragma("GCC ivdep")
#endif
#define RILL_EACH(k, run) RILL_INDEPENDENT for (std::int64_t k = 0; k < run.count; ++k)

namespace rill::kernel {

struct Run {
  Int first;
  std::int64_t count;
};

/// A run that begins at a multiple of its count.
template <int Shift>
struct Group {
  static constexpr int count = 1 << Shift;

  Int number;
};

template <int Rank, class>
struct Position {
  Index<Rank> first;

  RILL_INLINE Position(Run run, const char* divisors) : first(coordinates<Rank>(run.first, divisors)) {}
  RILL_INLINE Position(const Row<Rank>& row, const char*) : first(row.start) {}

  template <class Parameter>
  RILL_INLINE Parameter index(std::int64_t k) const {
    return index_argument<Parameter>(first, k);
  }
};

template <int Rank, int Shift>
struct Position<Rank, Group<Shift>> {
  Index<Rank> first;
  std::uint64_t number;

  RILL_INLINE Position(Group<Shift> group, const char* divisors)
      : first(coordinates<Rank>(group.number << Shift, divisors)), number(group.number) {}

  /// Only in this form does GCC see which bits the indices share.
  template <class Parameter>
  RILL_INLINE Parameter index(int k) const {
    return number << Shift | k;
  }
};

template <class T, Layout L, bool Loaded, int Rank, class AnyRun>
struct Operand {
  T* first;
  std::int64_t stride;
  T same;

  RILL_INLINE Operand(const char* bytes, const Position<Rank, AnyRun>& position) {
    const Locator<T, L, Rank> locator{bytes};
    first = locator.at(position.first);
    stride = locator.stride(Rank - 1);
    if constexpr (L == Layout::uniform) same = *first;
  }

  RILL_INLINE T get(std::int64_t k) const { return L == Layout::uniform ? same : first[k * stride]; }
  RILL_INLINE void set(std::int64_t k, const T& value) { first[k * stride] = value; }
  RILL_INLINE void store() {}
};

/// How many indices from `index` on share a row, given the Divisor of the last axis.
RILL_INLINE std::int64_t left_in_row(Int index, const char* last_divisor) {
  const auto divisor = argument<Divisor>(last_divisor);
  return divisor.extent - divisor.remainder(index);
}

/// Runs the indices from `begin` to `end`. If the kernel reduces, each leaves a value in `values`.
template <class Kernel>
RILL_INLINE void each_index(const char* arguments, std::int64_t begin, std::int64_t end,
                            typename Kernel::Reducer::Type* values = nullptr) {
  if constexpr (Kernel::in_groups) {
    constexpr int size = Group<2>::count;
    for (std::int64_t at = begin; at < end;) {
      const std::int64_t stop = at + Kernel::run_length(arguments, at, end - at);
      for (; at % size == 0 && at + size <= stop; at += size)
        Kernel::apply(arguments, Group<2>{static_cast<Int>(at / size)}, values + (at - begin));
      if (at < stop) Kernel::apply(arguments, Group<0>{static_cast<Int>(at)}, values + (at - begin)), ++at;
    }
  } else if constexpr (Kernel::sole_rank > 1) {
    each_row<Kernel>(arguments, begin, end, values);
  } else {
    for (std::int64_t at = begin; at < end;) {
      const Run run{static_cast<Int>(at), Kernel::run_length(arguments, at, end - at)};
      Kernel::apply(arguments, run, values + (at - begin));
      at += run.count;
    }
  }
}

template <class Kernel>
RILL_INLINE void each_tile(const char* arguments, std::int64_t begin, std::int64_t end) {
  constexpr std::int64_t side = TileWalk::side;
  const auto walk = argument<TileWalk>(arguments + Kernel::walk_offset);
  for (std::int64_t tile = begin; tile < end; ++tile) {
    const std::int64_t top = walk.tiles_across.quotient(tile) * side;
    const std::int64_t left = walk.tiles_across.remainder(tile) * side;
    for (std::int64_t row = top; row < std::min(top + side, walk.rows); ++row) {
      each_index<Kernel>(arguments, row * walk.columns + left,
                         row * walk.columns + std::min(left + side, walk.columns));
    }
  }
}

/// Values are computed a piece at a time into the first-level cache, and combined from there.
inline constexpr std::int64_t piece_size = 1024;

template <class T, int Count>
union Scratch {
  RILL_INLINE Scratch() {}
  alignas(64) T values[Count];
};

/// GCC makes a loop's step as long as a vector of its narrowest type. So a store of a quarter of the elements' size
/// makes it compute four vectors side by side, which no pragma asks for.
template <int ElementBytes>
struct Pace {
  Word<(ElementBytes < 8 ? 1 : 2)> marks[piece_size];

  RILL_INLINE void step(std::int64_t k) { marks[k] = k; }
  RILL_INLINE ~Pace() { asm volatile("" : : "r"(marks) : "memory"); }
};

/// Combines values pairwise, in place. The order depends on nothing but their count.
template <class Reducer>
RILL_INLINE auto fold(Reducer, typename Reducer::Type* values, int count) {
  for (; count > 1; count -= count / 2) {
    const auto* upper = values + (count - count / 2);
    RILL_INDEPENDENT for (int k = 0; k < count / 2; ++k) values[k] = Reducer::combine(values[k], upper[k]);
  }
  return values[0];
}

/// Finding the value and then its place vectorises, which comparing pairs does not.
template <class T, class I, bool Least>
RILL_INLINE Ranked<T, I> fold(FirstExtreme<T, I, Least>, Ranked<T, I>* ranked, int count) {
  Scratch<T, piece_size> copy;
  for (int k = 0; k < count; ++k) copy.values[k] = ranked[k].value;
  const T best = fold(Extreme<T, Least>(), copy.values, count);
  I first = std::numeric_limits<I>::max();
  for (int k = 0; k < count; ++k) {
    const auto [value, place] = ranked[k];
    first = std::min(first, ((value == best) | (value != value)) ? place : std::numeric_limits<I>::max());
  }
  return {best, first};
}

/// Many rows share a piece, and each is combined from left to right.
template <class Kernel, class T>
RILL_INLINE void reduce_short_rows(const char* arguments, std::int64_t begin, std::int64_t end, std::int64_t length,
                                   T* piece, T* results) {
  for (Run rows{}; begin < end; begin += rows.count) {
    rows.count = std::min(piece_size / length, end - begin);
    each_index<Kernel>(arguments, begin * length, (begin + rows.count) * length, piece);
    RILL_EACH(k, rows) results[begin + k] = piece[k * length];
    for (std::int64_t at = 1; at < length; ++at) {
      RILL_EACH(k, rows) results[begin + k] = Kernel::Reducer::combine(results[begin + k], piece[k * length + at]);
    }
  }
}

template <class Kernel, class Reducer = typename Kernel::Reducer, class T = typename Reducer::Type>
RILL_INLINE void reduce_each_row(const char* arguments, std::int64_t begin, std::int64_t end) {
  const auto walk = argument<ReductionWalk>(arguments + Kernel::walk_offset);
  Scratch<T, piece_size> piece;
  if (walk.slab_size <= 16)
    return reduce_short_rows<Kernel>(arguments, begin, end, walk.slab_size, piece.values,
                                     static_cast<T*>(walk.results));
  Scratch<T, 65536 / piece_size> totals;
  for (std::int64_t result = begin; result < end; ++result) {
    const std::int64_t first = walk.first_index(result, walk.chunk);
    const std::int64_t last = std::min<std::int64_t>(first + walk.chunk, walk.slab_end(result));
    int pieces = 0;
    for (std::int64_t at = first; at < last; at += piece_size) {
      const int count = std::min(piece_size, last - at);
      each_index<Kernel>(arguments, at, at + count, piece.values);
      totals.values[pieces++] = fold(Reducer(), piece.values, count);
    }
    static_cast<T*>(walk.results)[result] = fold(Reducer(), totals.values, pieces);
  }
}

template <class Kernel>
RILL_INLINE void reduce_rows(const char* arguments, std::int64_t begin, std::int64_t end) {
  reduce_each_row<Kernel>(arguments, begin, end);
  Kernel::tail(arguments, Run{0, 1});
}

template <class Kernel, class Reducer = typename Kernel::Reducer, class T = typename Reducer::Type>
RILL_INLINE void reduce_columns(const char* arguments, std::int64_t begin, std::int64_t end) {
  const auto walk = argument<ReductionWalk>(arguments + Kernel::walk_offset);
  Scratch<T, piece_size> piece;
  for (std::int64_t count = 0; begin < end; begin += count) {
    count = std::min(std::min(piece_size, end - begin), walk.per_slab.extent - walk.per_slab.remainder(begin));
    T* totals = static_cast<T*>(walk.results) + begin;
    for (std::int64_t k = 0; k < count; ++k) totals[k] = Reducer::identity();
    const std::int64_t last = walk.slab_end(begin);
    for (std::int64_t at = walk.first_index(begin, 1); at < last; at += walk.per_slab.extent) {
      const Run run{0, std::min(count, last - at)};
      each_index<Kernel>(arguments, at, at + run.count, piece.values);
      RILL_EACH(k, run) totals[k] = Reducer::combine(totals[k], piece.values[k]);
    }
  }
}

extern "C" int clock_gettime(int clock, long* seconds_and_nanoseconds);

RILL_INLINE std::int64_t nanoseconds() {
  constexpr int monotonic = 1;
  long now[2];
  clock_gettime(monotonic, now);
  return now[0] * 1'000'000'000 + now[1];
}

}  // namespace rill::kernel

#define RILL_ENTRY(name, driver, size_bytes, block_size)                                                       \
  extern "C" __attribute__((visibility("default"), flatten)) void name(const char* __restrict arguments,       \
                                                                       std::int64_t begin, std::int64_t end) { \
    rill::kernel::driver<rill::kernel::Kernel>(arguments, begin, end);                                         \
  }
