#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace rill::detail {

template <class T>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <class T>
void store(std::byte* to, const T& value) {
  std::memcpy(to, &value, sizeof(T));
}

inline void add_to_pointer(std::byte* pointer, std::uintptr_t amount) {
  store(pointer, load<std::uintptr_t>(pointer) + amount);
}

/// The bytes of a vector whose elements have no padding, and so can be compared and hashed as bytes.
template <class Vector>
std::span<const std::byte> bytes_of(const Vector& values) {
  static_assert(std::has_unique_object_representations_v<typename Vector::value_type>);
  return std::as_bytes(std::span(values.data(), values.size()));
}

template <class Vector>
bool same_bytes(const Vector& a, const Vector& b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), bytes_of(a).size()) == 0);
}

std::uint64_t hash_bytes(std::span<const std::byte> bytes, std::uint64_t seed = 0);

/// Stands for the texts in a key, with 32 hexadecimal digits for each.
std::string digest(std::initializer_list<std::string_view> texts);

/// Folds one word into a hash.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
  hash = (hash ^ word) * 0x9e37'79b9'7f4a'7c15;
  return hash ^ (hash >> 29);
}

/// Arguments are packed at multiples of 8 bytes, whatever their alignment.
constexpr std::uint32_t padded(std::uint32_t size_bytes) { return (size_bytes + 7) & ~7U; }

template <class T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
  return (value + divisor - 1) / divisor;
}

}  // namespace rill::detail
