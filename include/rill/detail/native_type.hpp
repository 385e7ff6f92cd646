#pragma once

// A parameter's type as a number, so that the host's idea of a native kernel can be compared with its source's.
// That source sees this file too, so it includes nothing.

namespace rill_native {

using Word = unsigned long long;

// The low 32 bits are the size of the value, or of what a pointer points to.
enum : Word {
  size_bits = 0xffffffffULL,
  kind_bits = 7ULL << 32,
  nothing = 0,  // void, or a type that is not complete
  boolean = 1ULL << 32,
  signed_integer = 2ULL << 32,
  unsigned_integer = 3ULL << 32,
  real = 4ULL << 32,
  record = 5ULL << 32,
  address = 6ULL << 32,
  unusable = 7ULL << 32,  // a reference, or a type that cannot be copied as bytes
  pointer = 1ULL << 40,
  to_const = 1ULL << 41
};

template <class T>
struct Is {};

template <class T>
constexpr Word value_code(Is<T*>) {
  return address | sizeof(T*);
}

constexpr Word value_code(Is<bool>) { return boolean | sizeof(bool); }

template <class T>
constexpr Word value_code(Is<T>) {
  if constexpr (__is_enum(T)) {
    return value_code(Is<__underlying_type(T)>());
  } else if constexpr (__is_class(T) || __is_union(T)) {
    return record | sizeof(T);
  } else {
    return (T(0.5) != T(0) ? real : T(-1) < T(0) ? signed_integer : unsigned_integer) | sizeof(T);
  }
}

template <class T, int N>
constexpr Word value_code(Is<T[N]>) {
  return record | sizeof(T[N]);
}

template <class T, class = void>
struct Pointee {
  static constexpr Word code = nothing;
};

template <class T>
struct Pointee<T, decltype(static_cast<void>(static_cast<T (*)[1]>(nullptr) + 1))> {
  static constexpr Word code = value_code(Is<T>());
};

template <class T>
struct Parameter {
  static constexpr Word code = __is_trivially_copyable(T) || sizeof(T) <= 4 ? value_code(Is<T>()) : unusable;
};

template <class T>
struct Parameter<T&> {
  static constexpr Word code = unusable;
};

#ifndef __CUDA_ARCH__
template <class T>
struct Parameter<const T&> : Parameter<T> {};
#endif

template <class T>
struct Parameter<T*> {
  static constexpr Word code = pointer | Pointee<T>::code;
};

template <class T>
struct Parameter<const T*> {
  static constexpr Word code = to_const | Parameter<T*>::code;
};

template <class T>
struct Parameter<volatile T*> : Parameter<T*> {};

template <class T>
struct Parameter<const volatile T*> : Parameter<const T*> {};

template <int Count>
struct Signature {
  // The number of words, which is never 0, and then the parameters. A binary would not store words that are all 0.
  Word words[Count + 1];
};

template <class R, class... P>
constexpr Signature<sizeof...(P)> signature_of(R (*)(P...)) {
  return {{sizeof...(P) + 1, Parameter<P>::code...}};
}

/// The first parameter of OKL on the host: the blocks for this call to run.
struct Blocks {
  long begin;
  long end;
};

template <class... P>
constexpr Signature<sizeof...(P)> signature_of(void (*)(Blocks, P...)) {
  return signature_of(static_cast<void (*)(P...)>(nullptr));
}

}  // namespace rill_native
