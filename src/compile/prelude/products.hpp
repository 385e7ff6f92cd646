#pragma once

// c = a b, for a device with no BLAS. The views' first axis is the batch.

namespace rill::kernel::maths {

/// A thread makes Side by Side elements. The index is (batch, rows, columns). A thread's columns lie apart, so that
/// neighbouring threads read neighbouring elements.
template <int Side, class T>
RILL_INLINE void multiply_matrices(Index<3> i, const View<T, 3>& c, const View<const T, 3>& a,
                                   const View<const T, 3>& b) {
  const std::int64_t rows = c.extent(1), columns = c.extent(2), apart = (columns + Side - 1) / Side;
  T sums[Side][Side] = {};
  for (std::int64_t k = 0; k < a.extent(2); ++k) {
    T right[Side];
    RILL_UNROLL for (int x = 0; x < Side; ++x) right[x] = b(i[0], k, std::min(i[2] + x * apart, columns - 1));
    RILL_UNROLL for (int y = 0; y < Side; ++y) {
      const T left = a(i[0], std::min(i[1] * Side + y, rows - 1), k);
      RILL_UNROLL for (int x = 0; x < Side; ++x) sums[y][x] += left * right[x];
    }
  }
  RILL_UNROLL for (int y = 0; y < Side; ++y) {
    RILL_UNROLL for (int x = 0; x < Side; ++x) {
      if (i[1] * Side + y < rows && i[2] + x * apart < columns) c(i[0], i[1] * Side + y, i[2] + x * apart) = sums[y][x];
    }
  }
}

#ifdef RILL_GPU
/// What one load from shared memory brings.
template <class T>
struct alignas(16) Neighbours {
  static constexpr int count = 16 / sizeof(T);

  Stored<T> at[count];
};

/// A block of Across by Across threads makes a tile, and each thread Side by Side elements of it. The factors pass
/// through shared memory, Depth terms at a time. The index is (batch, tile down, tile across, thread).
template <int Across, int Side, int Depth, class T>
RILL_INLINE void multiply_tiles(Index<4> i, const View<T, 3>& c, const View<const T, 3>& a, const View<const T, 3>& b) {
  constexpr int block = Across * Across, tile = Across * Side, each = tile * Depth / block, run = Neighbours<T>::count;
  // The padding spreads a's transposed stores over the banks.
  __shared__ Neighbours<T> lefts[Depth][tile / run + 1], rights[Depth][tile / run];
  const int thread = threadIdx.x;
  const std::int64_t top = i[1] * tile, start = i[2] * tile, terms = a.extent(2);
  const int rows = int(std::min<std::int64_t>(c.extent(1) - top, tile));
  const int columns = int(std::min<std::int64_t>(c.extent(2) - start, tile));

  // The next terms are on their way while these are multiplied.
  T next_left[each], next_right[each];
  const auto fetch = [&](std::int64_t first) {
    const int depth = int(std::min<std::int64_t>(terms - first, Depth));
    RILL_UNROLL for (int k = 0; k < each; ++k) {
      const int row = thread / Depth + k * (block / Depth), term = thread / tile + k * (block / tile);
      next_left[k] = next_right[k] = T(0);
      if (row < rows && thread % Depth < depth) next_left[k] = a(i[0], top + row, first + thread % Depth);
      if (thread % tile < columns && term < depth) next_right[k] = b(i[0], first + term, start + thread % tile);
    }
  };
  T sums[Side][Side] = {};
  fetch(0);
  for (std::int64_t first = 0; first < terms; first += Depth) {
    __syncthreads();
    RILL_UNROLL for (int k = 0; k < each; ++k) {
      const int row = thread / Depth + k * (block / Depth), term = thread / tile + k * (block / tile);
      lefts[thread % Depth][row / run].at[row % run] = convert<Stored<T>>(next_left[k]);
      rights[term][thread % tile / run].at[thread % run] = convert<Stored<T>>(next_right[k]);
    }
    __syncthreads();
    fetch(first + Depth);
    RILL_UNROLL for (int term = 0; term < Depth; ++term) {
      Neighbours<T> left[Side / run], right[Side / run];
      RILL_UNROLL for (int k = 0; k < Side / run; ++k) {
        left[k] = lefts[term][thread / Across + k * Across];
        right[k] = rights[term][thread % Across + k * Across];
      }
      RILL_UNROLL for (int y = 0; y < Side; ++y) {
        RILL_UNROLL for (int x = 0; x < Side; ++x) sums[y][x] +=
            convert<T>(left[y / run].at[y % run]) * convert<T>(right[x / run].at[x % run]);
      }
    }
  }
  RILL_UNROLL for (int y = 0; y < Side; ++y) {
    RILL_UNROLL for (int x = 0; x < Side; ++x) {
      const int row = (thread / Across + y / run * Across) * run + y % run;
      const int column = (thread % Across + x / run * Across) * run + x % run;
      if (row < rows && column < columns) c(i[0], top + row, start + column) = sums[y][x];
    }
  }
}
#endif

}  // namespace rill::kernel::maths
