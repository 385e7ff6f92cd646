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

/// Braces evaluate in order, which a call's parentheses do not.
struct InOrder {
  template <class R, class... P>
  InOrder(R (*function)(P...), P... arguments) {
    function(arguments...);
  }
};

template <class R, class... P>
void call(R (*function)(P...), [[maybe_unused]] const char* bytes) {
  if constexpr (((Parameter<P>::code != unusable) && ...)) InOrder{function, take<P>(bytes)...};
}

}  // namespace rill_native
