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

template <int Rank, class>
struct Position {
  Index<Rank> first;

  RILL_INLINE Position(Run run, const char* divisors) : first(coordinates<Rank>(run.first, divisors)) {}

  template <class Parameter>
  RILL_INLINE Parameter index(std::int64_t k) const {
    return index_argument<Parameter>(first, k);
  }
};

template <class T, Layout L, bool Loaded, int Rank, class>
struct Operand {
  T* first;
  std::int64_t stride;
  T same;

  RILL_INLINE Operand(const char* bytes, const Position<Rank, Run>& position) {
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

template <class Kernel>
RILL_INLINE void each_index(const char* arguments, std::int64_t begin, std::int64_t end) {
  while (begin < end) {
    const Run run{static_cast<Int>(begin), Kernel::run_length(arguments, begin, end - begin)};
    Kernel::apply(arguments, run);
    begin += run.count;
  }
}

}  // namespace rill::kernel

#define RILL_ENTRY(name, driver, size_bytes, block_size)                                                       \
  extern "C" __attribute__((visibility("default"), flatten)) void name(const char* __restrict arguments,       \
                                                                       std::int64_t begin, std::int64_t end) { \
    rill::kernel::driver<rill::kernel::Kernel>(arguments, begin, end);                                         \
  }
