// Calls a user's C++ function with an Op's argument bytes.

namespace rill_native {

template <class T>
struct Bytes {
  char all[sizeof(T)];
};

template <class T>
T take(const char*& bytes) {
  Bytes<T> value;
  __builtin_memcpy(&value, bytes, sizeof(T));
  bytes += (sizeof(T) + 7) / 8 * 8;
  return __builtin_bit_cast(T, value);
}

template <class T>
struct Plain {
  using type = T;
};

template <class T>
struct Plain<const T&> : Plain<T> {};

/// Braces evaluate in order, which a call's parentheses do not.
struct InOrder {
  template <class Function, class... P>
  InOrder(Function function, P... arguments) {
    function(arguments...);
  }
};

template <class R, class... P>
void call(R (*function)(P...), Blocks, [[maybe_unused]] const char* bytes) {
  if constexpr (((Parameter<P>::code != unusable) && ...)) InOrder{function, take<typename Plain<P>::type>(bytes)...};
}

template <class... P>
void call(void (*function)(Blocks, P...), Blocks blocks, [[maybe_unused]] const char* bytes) {
  if constexpr (((Parameter<P>::code != unusable) && ...)) InOrder{function, blocks, take<P>(bytes)...};
}

/// If the work is one item, that stands for the whole grid.
inline Blocks blocks_of(const char* grid, long begin, long end) {
  const long work = take<long>(grid);
  return {begin, work == 1 ? take<unsigned>(grid) : end};
}

}  // namespace rill_native
