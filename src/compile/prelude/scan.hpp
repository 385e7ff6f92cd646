#pragma once

// Running sums and selection. A team takes a chunk of a line, a tile at a time. It is one thread, or some neighbouring
// threads of a GPU's block, all of which must then make the same calls. A member has every Team-th element of a tile,
// so that the team's loads and stores are neighbours in memory.

namespace rill::kernel::maths {

/// Turns the members' values into the tile's running sums, and returns its total.
template <int Team, int Batch, class T>
RILL_INLINE T scan_tile(T* values) {
  if constexpr (Team == 1) {
    RILL_UNROLL for (int k = 1; k < Batch; ++k) values[k] = add(values[k - 1], values[k]);
    return values[Batch - 1];
  } else {
#ifdef RILL_GPU
    static_assert(Batch % 2 == 1, "an odd batch keeps the threads' runs in different banks");
    constexpr int block = scan_block;  // From define_scan().
    constexpr int group = 16;
    __shared__ Stored<T> tiles[block * Batch], of_threads[block], of_groups[block / group];
    const int thread = threadIdx.x, member = thread % Team, spread = (thread - member) * Batch + member;
    RILL_UNROLL for (int k = 0; k < Batch; ++k) tiles[spread + k * Team] = convert<Stored<T>>(values[k]);
    __syncthreads();
    RILL_UNROLL for (int k = 0; k < Batch; ++k) values[k] = convert<T>(tiles[thread * Batch + k]);
    const T own = scan_tile<1, Batch>(values);
    of_threads[thread] = convert<Stored<T>>(own);
    __syncthreads();
    T before = T(0);
    RILL_UNROLL for (int k = 0; k < group - 1; ++k) {
      if (k < thread % group) before = add(before, convert<T>(of_threads[thread / group * group + k]));
    }
    if (thread % group == group - 1) of_groups[thread / group] = convert<Stored<T>>(add(before, own));
    __syncthreads();
    T total = T(0);
    RILL_UNROLL for (int k = 0; k < Team / group; ++k) {
      if (k == member / group) before = add(total, before);
      total = add(total, convert<T>(of_groups[(thread - member) / group + k]));
    }
    RILL_UNROLL for (int k = 0; k < Batch; ++k) tiles[thread * Batch + k] = convert<Stored<T>>(add(before, values[k]));
    __syncthreads();
    RILL_UNROLL for (int k = 0; k < Batch; ++k) values[k] = convert<T>(tiles[spread + k * Team]);
    return total;
#endif
  }
}

/// Writes the running sums of the tile at `first`, on top of what `before(total)` gives, and returns its total. The
/// index is (outer, chunk, inner, member), and may be past the last line. A line is along the views' last axis.
template <int Team, int Batch, bool Writes, class R, class T, class Before>
RILL_INLINE R sum_tile(Index<4> i, const View<R, 3>& to, const View<const T, 3>& from, std::int64_t first,
                       std::int64_t end, const Before& before) {
  const int left = i[0] < from.extent(0) ? int(std::min<std::int64_t>(end - first, Batch * Team)) - int(i[3]) : 0;
  R sums[Batch];
  RILL_UNROLL for (int k = 0; k < Batch; ++k) sums[k] =
      k * Team < left ? cast<R>(from(i[0], i[2], first + i[3] + k * Team)) : R(0);
  const R total = scan_tile<Team, Batch>(sums);
  const R base = before(total);
  RILL_UNROLL for (int k = 0; k < Batch; ++k) {
    if (Writes && k * Team < left) to(i[0], i[2], first + i[3] + k * Team) = add(base, sums[k]);
  }
  return total;
}

/// Writes a chunk's running sums, on top of the running sums of the chunks' totals; or else only its total.
template <int Team, int Batch, bool OnlyTotal, class R, class T>
RILL_INLINE void scan(Index<4> i, const View<R, 3>& to, const View<const T, 3>& from, const View<const R, 3>& totals,
                      std::int64_t chunk) {
  const std::int64_t end = std::min((i[1] + 1) * chunk, from.extent(2));
  const R base = !OnlyTotal && i[1] > 0 ? totals(i[0], i[2], i[1] - 1) : R(0);
  R carry = R(0);
  for (std::int64_t first = i[1] * chunk; first < end; first += Batch * Team)
    carry = add(carry, sum_tile<Team, Batch, !OnlyTotal>(i, to, from, first, end, [&](R) { return add(base, carry); }));
  if (OnlyTotal && i[3] == 0) to(i[0], i[2], i[1]) = carry;
}

#ifndef RILL_GPU
/// As scan(), down `width` neighbouring columns, at most `Width`. The index is (outer, chunk, stripe), and a line is
/// along the views' middle axis.
template <int Width, bool OnlyTotal, class R, class T>
RILL_INLINE void scan_stripe(Index<3> i, const View<R, 3>& to, const View<const T, 3>& from,
                             const View<const R, 3>& totals, std::int64_t chunk, std::int64_t width) {
  const std::int64_t first = i[2] * width, count = std::min(width, from.extent(2) - first);
  const std::int64_t end = std::min((i[1] + 1) * chunk, from.extent(1));
  Stored<R> sums[Width];
  for (std::int64_t k = 0; k < count; ++k)
    sums[k] = convert<Stored<R>>(!OnlyTotal && i[1] > 0 ? totals(i[0], i[1] - 1, first + k) : R(0));
  for (std::int64_t row = i[1] * chunk; row < end; ++row) {
    RILL_INDEPENDENT for (std::int64_t k = 0; k < count; ++k) {
      const R sum = add(convert<R>(sums[k]), cast<R>(from(i[0], row, first + k)));
      sums[k] = convert<Stored<R>>(sum);
      if (!OnlyTotal) to(i[0], row, first + k) = sum;
    }
  }
  for (std::int64_t k = 0; OnlyTotal && k < count; ++k) to(i[0], i[1], first + k) = convert<R>(sums[k]);
}
#endif

#ifdef __CUDA_ARCH__
/// A value for other blocks of the same launch. Each word starts as 0, and gets 4 bytes and a mark at once.
template <class T>
struct Notice {
  volatile std::uint64_t words[sizeof(T) / 4];

  RILL_INLINE void post(T value) {
    const auto parts = convert<std::array<std::uint32_t, sizeof(T) / 4>>(value);
    RILL_UNROLL for (int k = 0; k < sizeof(T) / 4; ++k) words[k] = std::uint64_t{1} << 32 | parts[k];
  }

  RILL_INLINE T await() const {
    std::array<std::uint32_t, sizeof(T) / 4> parts;
    for (bool is_whole = false; !is_whole;) {
      is_whole = true;
      RILL_UNROLL for (int k = 0; k < sizeof(T) / 4; ++k) {
        const std::uint64_t word = words[k];
        parts[k] = word;
        is_whole &= word >> 32 != 0;
      }
    }
    return convert<T>(parts);
  }
};

/// For a warp: the sum of the chunks before its block's, whose own is `total`. The board has the totals of chunks, then
/// those of groups of 32, and so on. So the tree is fixed, and no block waits for a long chain of others. It waits only
/// for blocks with lower numbers, which start first.
template <class T>
RILL_INLINE T look_back(Notice<T>* board, Int chunk, Int chunks, T total) {
  const int lane = threadIdx.x;
  T before = T(0);
  for (bool ends_a_group = true; chunks > 1; board += chunks, chunks = (chunks + 31) / 32, chunk /= 32) {
    const int place = chunk % 32;
    if (ends_a_group && lane == 0) board[chunk].post(add(before, total));
    const T earlier = lane < place ? board[chunk - place + lane].await() : T(0);
    before = add(team_total<Sum<T>, 32>(earlier, 32), before);
    ends_a_group &= place == 31;
  }
  return before;
}

/// As scan(), in one pass, for chunks of one tile. Each row of `boards` has room for twice as many Notices as chunks.
template <int Team, int Batch, class R, class T>
RILL_INLINE void scan_at_once(Index<4> i, const View<R, 3>& to, const View<const T, 3>& from,
                              const View<std::uint64_t, 2>& boards) {
  constexpr int chunk = Team * Batch;
  sum_tile<Team, Batch, true>(i, to, from, i[1] * chunk, from.extent(2), [&](R total) {
    __shared__ Stored<R> found;
    if (threadIdx.x < 32) {
      auto* board = reinterpret_cast<Notice<R>*>(&boards(i[0], 0));
      const R before = look_back(board, i[1], (from.extent(2) + chunk - 1) / chunk, total);
      if (threadIdx.x == 0) found = convert<Stored<R>>(before);
    }
    __syncthreads();
    return convert<R>(found);
  });
}
#endif

/// Copies the selected elements of one chunk. The index is (chunk, member), and `ends` has the running sums of the
/// chunks' counts.
template <int Team, int Batch, class T>
RILL_INLINE void compact(Index<2> i, const View<T>& to, const View<const T>& from, const View<const bool>& mask,
                         const View<const std::int64_t>& ends, std::int64_t chunk) {
  const std::int64_t end = std::min((i[0] + 1) * chunk, from.extent(0));
  std::int64_t place = i[0] > 0 ? ends[i[0] - 1] : 0;
#ifndef RILL_GPU
  // A processor would mispredict a branch, so each element is stored, and those not selected are stored over.
  const std::int64_t stop = ends[i[0]];
  for (std::int64_t at = i[0] * chunk; place < stop && at < end; place += mask[at++]) to[place] = from[at];
#else
  for (std::int64_t first = i[0] * chunk; first < end; first += Batch * Team) {
    const int last = int(std::min<std::int64_t>(end - first, Batch * Team)) - 1;
    T values[Batch];
    int counts[Batch];
    unsigned chosen = 0;
    RILL_UNROLL for (int k = 0; k < Batch; ++k) {
      const int at = int(i[1]) + k * Team;
      counts[k] = mask[first + std::min(at, last)] & (at <= last);
      values[k] = from[first + std::min(at, last)];
      chosen |= counts[k] << k;
    }
    const int total = scan_tile<Team, Batch>(counts);
    RILL_UNROLL for (int k = 0; k < Batch; ++k) {
      if (chosen >> k & 1) to[place + (counts[k] - 1)] = values[k];
    }
    place += total;
  }
#endif
}

}  // namespace rill::kernel::maths
