// What translated OKL sees, after the prelude's part of `std` and rill/atomic.hpp.

namespace rill_okl {

template <bool Descends, bool Inclusive, class T, class Bound, class Step>
RILL_INLINE long long trips(T first, Bound bound, Step step) {
  long long end = static_cast<long long>(bound);
  if constexpr (std::is_floating_point_v<Bound>) end = Descends == Inclusive ? std::ceil(bound) : std::floor(bound);
  const long long start = first;
  const long long size = step;
  const long long span = (Descends ? start - end : end - start) + Inclusive;
  return span > 0 && size > 0 ? (span - 1) / size + 1 : 0;
}

RILL_INLINE int at_most(long long size, long long count) { return static_cast<int>(count < size ? count : size); }

template <class T, class Memory>
struct Atomic {
  T& element;

  template <class Change>
  RILL_INLINE void operator=(Change change) const {
    rill::atomic_update(element, [&](T old) { return static_cast<T>(change(old)); });
  }
  template <class U>
  RILL_INLINE void operator+=(U value) const {
    if constexpr (std::is_same_v<decltype(element + value), T>) {
      rill::atomic_add(element, value);
    } else {
      *this = [&](T old) { return old + value; };
    }
  }
  template <class U>
  RILL_INLINE void operator-=(U value) const {
    *this += -static_cast<decltype(element - value)>(value);
  }
  RILL_INLINE void operator++(int) const { *this += 1; }
  RILL_INLINE void operator--(int) const { *this -= 1; }

#define RILL_OKL_UPDATE(operation)                          \
  template <class U>                                        \
  RILL_INLINE void operator operation## = (U value) const { \
    *this = [&](T old) { return old operation value; };     \
  }
  // clang-format off
  RILL_OKL_UPDATE(*) RILL_OKL_UPDATE(/) RILL_OKL_UPDATE(%) RILL_OKL_UPDATE(&) RILL_OKL_UPDATE(|) RILL_OKL_UPDATE(^)
  RILL_OKL_UPDATE(<<) RILL_OKL_UPDATE(>>)
  // clang-format on
};

template <class T>
RILL_INLINE auto atomic(volatile T& element) {
  struct Memory {};  // OpenCL needs a type for each address space, and has this function once for each.
  return Atomic<T, Memory>{const_cast<T&>(element)};
}

/// For @atomic blocks.
struct Lock {
#ifdef __CUDA_ARCH__
  static int* word() {
    static int taken;
    return &taken;
  }
  Lock() {
    while (atomicExch(word(), 1) != 0) {
    }
    __threadfence();
  }
  ~Lock() {
    __threadfence();
    atomicExch(word(), 0);
  }
#else
  static inline int taken;
  Lock() {
    while (__atomic_exchange_n(&taken, 1, __ATOMIC_ACQUIRE) != 0) {
    }
  }
  ~Lock() { __atomic_store_n(&taken, 0, __ATOMIC_RELEASE); }
#endif
};

}  // namespace rill_okl

// nvcc has all of these outside `std`, for integers too.
// clang-format off
using std::abs, std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atan2, std::atanh, std::cbrt, std::ceil,
    std::copysign, std::cos, std::cosh, std::erf, std::erfc, std::exp, std::exp2, std::expm1, std::fabs, std::fdim,
    std::floor, std::fma, std::fmax, std::fmin, std::fmod, std::hypot, std::isfinite, std::isinf, std::isnan, std::ldexp,
    std::lgamma, std::log, std::log10, std::log1p, std::log2, std::lround, std::pow, std::remainder, std::rint,
    std::round, std::signbit, std::sin, std::sinh, std::sqrt, std::tan, std::tanh, std::tgamma, std::trunc;
// clang-format on

#ifndef __CUDA_ARCH__

namespace rill_okl {

/// An @exclusive variable, a thread after another.
template <class T, int Threads>
struct Rows {
  static constexpr int size = Threads;
  alignas(64) std::remove_const_t<T> all[Threads];

  RILL_INLINE T& operator[](int thread) { return all[thread]; }
  RILL_INLINE void set(int thread, const T& value) { __builtin_memcpy(&all[thread], &value, sizeof(T)); }
};

/// An @exclusive array, an element after another.
template <class T, int Threads>
struct Columns {
  T all[Threads];

  RILL_INLINE T& operator[](int thread) { return all[thread]; }
};

template <class T, unsigned long Size, int Threads>
struct Columns<T[Size], Threads> {
  struct Column {
    Columns& columns;
    int thread;

    RILL_INLINE decltype(auto) operator[](int at) const { return columns.all[at][thread]; }
  };

  alignas(64) Columns<T, Threads> all[Size];

  RILL_INLINE Column operator[](int thread) { return {*this, thread}; }
};

template <class T, int Threads, unsigned long Size>
RILL_INLINE Columns<T[Size], Threads> turned(const T (&table)[Threads][Size]) {
  Columns<T[Size], Threads> copy;
  for (int at = 0; at < Size; ++at) {
    for (int thread = 0; thread < Threads; ++thread) copy[thread][at] = table[thread][at];
  }
  return copy;
}

template <class T, int Size>
struct Vector;
template <class T>
struct Vector<T, 2> {
  T x, y;
};
template <class T>
struct Vector<T, 3> {
  T x, y, z;
};
template <class T>
struct Vector<T, 4> {
  T x, y, z, w;
};

}  // namespace rill_okl

#define RILL_OKL_VECTOR(name, T, size)     \
  using name = rill_okl::Vector<T, size>;  \
  template <class... U>                    \
  RILL_INLINE name make_##name(U... all) { \
    return {static_cast<T>(all)...};       \
  }

template <class T, class U>
RILL_INLINE auto min(T a, U b) {
  return b < a || a != a ? b : a;
}
template <class T, class U>
RILL_INLINE auto max(T a, U b) {
  return b > a || a != a ? b : a;
}
template <class T>
RILL_INLINE auto rsqrt(T x) {
  return 1 / std::sqrt(x);
}
RILL_INLINE float rsqrtf(float x) { return rsqrt(x); }
template <class T, class Real>
RILL_INLINE void sincos(T x, Real* sine, Real* cosine) {
  *sine = std::sin(static_cast<Real>(x));
  *cosine = std::cos(static_cast<Real>(x));
}
RILL_INLINE void sincosf(float x, float* sine, float* cosine) { sincos(x, sine, cosine); }
template <class T, class Real>
RILL_INLINE Real modf(T given, Real* whole) {
  const Real x = given;
  *whole = std::trunc(x);
  return std::copysign(std::isinf(x) ? Real(0) : x - *whole, x);
}

#endif
