#pragma once

#include <array>
#include <cstdint>
#include <rill/detail/operation.hpp>
#include <string>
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

inline constexpr NumberType bool_type = number_type<bool>;
inline constexpr NumberType int32_type = number_type<std::int32_t>;
inline constexpr NumberType int64_type = number_type<std::int64_t>;

/// As kernel source spells them.
std::string type_name(NumberType type);
std::string bits_name(ElementType type);

ElementType element_of(NumberType type);
Parameter value_parameter(ElementType type, Mode mode = Mode::read);
Parameter view_parameter(int rank, Mode mode);

/// One of Rill's own, which sees the prelude's rill::kernel::maths.
Function define_maths(std::string_view name, std::string_view signature_and_body, int index_rank,
                      std::span<const Parameter> parameters);

/// The map `(Out<T> to, T from)`, which both copies and fills.
const Function& copy_function(ElementType type);

/// An index kernel that puts the device's time in a `View<std::int64_t>`, in nanoseconds.
const Function& clock_function();

/// An operation as source: its parameters, and the expression that uses them.
struct OperationText {
  explicit OperationText(const Operation& operation);

  std::vector<Parameter> parameters;
  std::string declarations;
  std::string expression;
};

}  // namespace rill::detail
