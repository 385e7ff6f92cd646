#pragma once

// How a kernel runs on a GPU. A thread takes a run of indices; it loads all their elements, computes, and then stores,
// so that its loads are in flight together.

#define RILL_EACH(k, run) RILL_UNROLL for (int k = 0; k < run.count; ++k)

namespace rill::kernel {

/// If Packed, the indices are neighbours in one row, and each operand's elements are one aligned piece of memory.
template <int Count, bool Packed>
struct Run {
  static constexpr int count = Count;
  static constexpr bool packed = Packed;

  Int first;
  Int step;
};

template <int Rank, class Run>
struct Position {
  Index<Rank> indices[Run::packed ? 1 : Run::count];

  RILL_INLINE Position(Run run, const char* divisors) {
    // This changes nothing, but shows the compiler which bits the indices share.
    if constexpr (Run::packed) run.first &= ~Int(Run::count - 1);
#pragma unroll
    for (int k = 0; k < (Run::packed ? 1 : Run::count); ++k) {
      indices[k] = coordinates<Rank>(run.first + k * run.step, divisors);
    }
  }

  template <class Parameter>
  RILL_INLINE Parameter index(int k) const {
    return index_argument<Parameter>(indices[Run::packed ? 0 : k], Run::packed ? k : 0);
  }
};

template <class T, Layout L, bool Loaded, int Rank, class Run>
struct Operand {
  struct Values {
    T at[Run::count];
  };
  static constexpr bool one_piece = Run::packed && L == Layout::contiguous;
  using Piece = Bits<sizeof(Values), !one_piece ? alignof(T) : sizeof(Values) < 16 ? sizeof(Values) : 16>;

  Locator<T, L, Rank> locator;
  const Position<Rank, Run>& position;
  Values values;

  RILL_INLINE Operand(const char* bytes, const Position<Rank, Run>& position) : locator{bytes}, position(position) {
    if constexpr (Loaded && one_piece) {
      values = convert<Values>(Piece(*reinterpret_cast<const Piece*>(element(0))));
    } else if constexpr (Loaded) {
      RILL_EACH(k, Run()) values.at[k] = *element(k);
    }
  }

  RILL_INLINE T* element(int k) const { return locator.at(position.indices[Run::packed ? 0 : k]); }
  RILL_INLINE T get(int k) const { return values.at[k]; }
  RILL_INLINE void set(int k, const T& value) { values.at[k] = value; }

  RILL_INLINE void store() {
    if constexpr (one_piece) {
      *reinterpret_cast<Piece*>(element(0)) = convert<Piece>(values);
    } else {
      RILL_EACH(k, Run()) * element(k) = values.at[k];
    }
  }
};

std::int64_t left_in_row(Int index, const char* last_divisor);  // Only the CPU needs it.

/// Not 0 if the launch is a tile.
template <class Kernel>
RILL_INLINE Int first_work(const char* arguments) {
  return Kernel::is_map ? static_cast<Int>(argument<std::int64_t>(arguments + 8)) : 0;
}

/// The grid may be larger than the work needs.
template <class Kernel>
RILL_INLINE void each_index(const char* arguments) {
  constexpr int width = Kernel::width;
  const auto count = static_cast<Int>(argument<std::int64_t>(arguments));
  const Int step = Kernel::packed ? 1 : Kernel::block_size;
  const Int first = first_work<Kernel>(arguments) + Int{blockIdx.x} * (Kernel::block_size * width) +
                    threadIdx.x * (Kernel::packed ? width : 1);
  if (first + (width - 1) * step < count) {
    Kernel::apply(arguments, Run<width, Kernel::packed>{first, step});
  } else if constexpr (width > 1) {
#pragma unroll 1
    for (Int index = first; index < count; index += step) Kernel::apply(arguments, Run<1, false>{index, 0});
  }
}

/// A warp covers 8 columns of 4 rows, so that it reads whole sectors whichever way an operand lies.
template <class Kernel>
RILL_INLINE void each_tile(const char* arguments) {
  constexpr Int side = TileWalk::side;
  constexpr Int rows_apart = side / Kernel::width;
  const auto walk = argument<TileWalk>(arguments + Kernel::walk_offset);
  const auto columns = static_cast<Int>(walk.columns);
  const Int column = walk.tiles_across.remainder(blockIdx.x) * side + threadIdx.x / 32 % 4 * 8 + threadIdx.x % 8;
  Int row = walk.tiles_across.quotient(blockIdx.x) * side + threadIdx.x / 128 * 4 + threadIdx.x / 8 % 4;
  if (column >= columns) return;
  if (row + side - rows_apart < walk.rows) {
    return Kernel::apply(arguments, Run<Kernel::width, false>{row * columns + column, rows_apart * columns});
  }
#pragma unroll 1
  for (; row < walk.rows; row += rows_apart) Kernel::apply(arguments, Run<1, false>{row * columns + column, 0});
}

}  // namespace rill::kernel
