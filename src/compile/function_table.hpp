#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "base/function.hpp"

namespace rill::detail {

/// Tells Functions apart with no text being made. The first word is an address that is particular to their maker.
using FunctionKey = std::array<std::uint64_t, 5>;

const Function* find_function(const FunctionKey& key);
const Function& keep_function(const FunctionKey& key, Function function);

template <class T>
std::uint64_t key_word(const T& value) {
  constexpr std::size_t size_bytes = sizeof(T);  // NOLINT(bugprone-sizeof-expression): a pointer is a key too.
  static_assert(size_bytes <= sizeof(std::uint64_t) && std::has_unique_object_representations_v<T>);
  std::uint64_t word = 0;
  __builtin_memcpy(&word, &value, size_bytes);
  return word;
}

/// The Function that `define` makes, for each value of the `keys`, at the first call. No lock is held for `define`.
template <class Define, class... Keys>
const Function& function_for(Define define, const Keys&... keys) {
  static const char maker = 0;
  const FunctionKey key{key_word(&maker), key_word(keys)...};
  const Function* known = find_function(key);
  return known != nullptr ? *known : keep_function(key, define());
}

}  // namespace rill::detail
