#pragma once

// What reductions combine with, and how a launch's work is laid over the indices.

namespace rill::kernel {

/// Integers of any size wrap in it, with no undefined overflow.
template <class T>
using Wrapping = std::conditional_t<!std::is_integral_v<T>, T, Word<(sizeof(T) < 4 ? 4 : sizeof(T))>>;

template <class T>
struct Sum {
  using Type = T;
  static RILL_INLINE T identity() { return T(0); }
  static RILL_INLINE T combine(T a, T b) { return T(Wrapping<T>(a) + Wrapping<T>(b)); }
};

template <class T>
struct Product {
  using Type = T;
  static RILL_INLINE T identity() { return T(1); }
  static RILL_INLINE T combine(T a, T b) { return T(Wrapping<T>(a) * Wrapping<T>(b)); }
};

/// The least or the greatest. NaN wins.
template <class T, bool Least>
struct Extreme {
  using Type = T;

  static RILL_INLINE T identity() {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_floating_point_v<T>) {
      return Least ? Limits::infinity() : -Limits::infinity();
    } else {
      return Least ? Limits::max() : Limits::lowest();
    }
  }
  static RILL_INLINE T combine(T a, T b) { return ((Least ? a < b : a > b) | (a != a)) ? a : b; }
};

/// The same for values that are 0 or 1. It is quicker than comparing, under NVIDIA's OpenCL.
template <class T, bool Least>
struct Bitwise {
  using Type = T;
  static RILL_INLINE T identity() { return T(Least); }
  static RILL_INLINE T combine(T a, T b) { return Least ? a & b : a | b; }
};

template <class T, class I>
struct Ranked {
  T value;
  I place;
};

/// The same, with the first place that has it.
template <class T, class I, bool Least>
struct FirstExtreme {
  using Type = Ranked<T, I>;

  static RILL_INLINE Type identity() { return {Extreme<T, Least>::identity(), std::numeric_limits<I>::max()}; }
  static RILL_INLINE Type combine(Type a, Type b) {
    const bool a_is_nan = a.value != a.value;
    const bool tie = (a.value == b.value) | (a_is_nan & (b.value != b.value));
    const bool first = tie ? a.place < b.place : (Least ? a.value < b.value : a.value > b.value) | a_is_nan;
    return {first ? a.value : b.value, first ? a.place : b.place};
  }
};

/// The indices are slabs one after another, and each slab gives `per_slab` results. Walking by rows, a result covers
/// `chunk` neighbouring indices; walking by columns, it covers every per_slab-th.
struct ReductionWalk {
  void* results;
  std::int64_t result_count;
  std::int64_t slab_size;
  std::int64_t chunk;
  Divisor per_slab;
  std::int64_t team_shift;  ///< On a GPU, 2 to this power threads share a row's result.

  RILL_INLINE Int first_index(Int result, Int spacing) const {
    return per_slab.quotient(result) * static_cast<Int>(slab_size) + per_slab.remainder(result) * spacing;
  }
  RILL_INLINE Int slab_end(Int result) const { return (per_slab.quotient(result) + 1) * static_cast<Int>(slab_size); }
};

/// The indices as a matrix, taken in square tiles, for an operand that is contiguous down the columns.
struct TileWalk {
  static constexpr int side = 32;

  std::int64_t rows;
  std::int64_t columns;
  Divisor tiles_across;
};

}  // namespace rill::kernel
