#pragma once

// What generated kernels use on every device: the types of a body's parameters, and reading the argument bytes.

namespace rill::kernel {

#ifdef RILL_WIDE_INDICES
using Int = std::uint64_t;
#else
using Int = std::uint32_t;
#endif

template <int Size>
using Word = std::conditional_t<
    Size == 1, std::uint8_t,
    std::conditional_t<Size == 2, std::uint16_t, std::conditional_t<Size == 4, std::uint32_t, std::uint64_t>>>;

template <int Size, int Alignment>
struct alignas(Alignment) Words {
  static constexpr int word_bytes = Alignment < 8 ? Alignment : 8;
  Word<word_bytes> words[Size / word_bytes];
};

/// Stands for any type of this size and alignment.
template <int Size, int Alignment>
using Bits = std::conditional_t<Size == Alignment && Size <= 8, Word<Size>, Words<Size, Alignment>>;

/// What holds a T in memory. A user's struct need not have a default constructor or an assignment, and loads of
/// bool do not vectorise.
template <class T>
using Stored = std::conditional_t<std::is_arithmetic_v<T> && !std::is_same_v<T, bool>, T, Bits<sizeof(T), alignof(T)>>;

/// Steps from different translation units have different copies of one struct, and a copy sees only Bits.
template <class To, class From>
RILL_INLINE To convert(const From& from) {
  if constexpr (std::is_same_v<To, From>) {
    return from;
  } else if constexpr (std::is_same_v<To, bool> || (std::is_same_v<From, bool> && std::is_integral_v<To>)) {
    return from != 0;
  } else {
    return std::bit_cast<To>(from);
  }
}

template <class T>
RILL_INLINE T zero() {
  return convert<T>(Stored<T>{});
}

template <class T>
struct alignas(8) Padded {
  T value;
};

template <class T>
RILL_INLINE T argument(const char* bytes) {
#ifdef RILL_OPENCL
  // The bytes were stored as words, and OpenCL C allows no other type to alias those.
  if constexpr (alignof(T) < 8)
    return convert<T>(argument<Padded<Stored<T>>>(bytes).value);
  else
#else
#ifndef __CUDA_ARCH__
  // GCC keeps a view in registers only if it is loaded as what it is.
  if constexpr (alignof(T) <= 8 && __is_class(T) && __is_trivially_constructible(T, const T&))
    return *reinterpret_cast<const T*>(bytes);
  else
#endif
#endif
    return convert<T>(*reinterpret_cast<const Bits<sizeof(T), (alignof(T) < 8 ? alignof(T) : 8)>*>(bytes));
}

template <class T>
RILL_INLINE T* address(const char* bytes) {
#ifdef RILL_OPENCL
  return reinterpret_cast<T*>(argument<std::uint64_t>(bytes));  // It was stored as an integer.
#else
  return *reinterpret_cast<T* const*>(bytes);
#endif
}

template <class T>
struct Taken : std::remove_cvref<T> {};
template <class T>
struct Taken<Out<T>> : std::type_identity<T> {};

/// The type of the value that a function's N-th parameter takes.
#ifdef RILL_OPENCL
template <class Function, int N>
using Value = typename Taken<__parameter_of(Function::body, N)>::type;
#else
template <int N, class First, class... Rest>
struct Nth : Nth<N - 1, Rest...> {};
template <class First, class... Rest>
struct Nth<0, First, Rest...> : Taken<First> {};

template <int N, class Result, class... Parameters>
Nth<N, Parameters...> nth_parameter(Result (*)(Parameters...));

template <class Function, int N>
using Value = typename decltype(nth_parameter<N>(&Function::body))::type;
#endif

struct Divisor {
  std::int64_t extent;
  std::uint32_t multiplier;
  std::uint32_t shift;

  RILL_INLINE Int quotient(Int n) const {
    if constexpr (sizeof(Int) == 8) {
      return n / extent;
    } else {
      return (static_cast<Int>(static_cast<std::uint64_t>(n) * multiplier >> 32) + n) >> shift;
    }
  }
  RILL_INLINE Int remainder(Int n) const { return n - quotient(n) * static_cast<Int>(extent); }
};

template <int Rank>
RILL_INLINE Index<Rank> coordinates(Int index, const char* divisors) {
  Index<Rank> result;
  RILL_UNROLL for (int axis = Rank - 1; axis > 0; --axis) {
    const auto divisor = argument<Divisor>(divisors + (axis - 1) * sizeof(Divisor));
    result[axis] = divisor.remainder(index);
    index = divisor.quotient(index);
  }
  result[0] = index;
  return result;
}

/// An index kernel's first argument, `ahead` places further along the last axis.
template <class Parameter, int Rank>
RILL_INLINE Parameter index_argument(Index<Rank> index, std::int64_t ahead) {
  index[Rank - 1] += ahead;
  if constexpr (std::is_arithmetic_v<Parameter>) {
    return index[0];
  } else {
    return index;
  }
}

template <class Parameter, int Rank>
RILL_INLINE Parameter shifted(Parameter index, const Index<Rank>& first) {
  if constexpr (std::is_arithmetic_v<Parameter>) {
    index += first[0];
  } else {
    RILL_UNROLL for (int axis = 0; axis < Rank; ++axis) index[axis] += first[axis];
  }
  return index;
}

/// How an operand moves along its last axis.
enum class Layout { contiguous, uniform, strided };

/// Finds an operand's elements. At `bytes` are its address, and the strides that its layout leaves open.
template <class T, Layout L, int Rank>
struct Locator {
  const char* bytes;

  RILL_INLINE std::int64_t stride(int axis) const {
    if (axis == Rank - 1 && L != Layout::strided) return L == Layout::contiguous ? 1 : 0;
    return argument<std::int64_t>(bytes + 8 + 8 * axis);
  }

  RILL_INLINE T* at(const Index<Rank>& index) const {
    std::int64_t offset = 0;
    RILL_UNROLL for (int axis = 0; axis < Rank; ++axis) offset += index[axis] * stride(axis);
    return address<T>(bytes) + offset;
  }
};

}  // namespace rill::kernel

using namespace rill;
