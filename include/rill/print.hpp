#pragma once

#include <ostream>
#include <rill/slice.hpp>
#include <type_traits>

namespace rill {
namespace detail {

void print(std::ostream& out, const Handle& array, void (*print_element)(std::ostream&, const void*));

template <class T>
concept Printable = requires(std::ostream& out, const T& value) { out << value; };

template <Printable T, class ConstT>
std::ostream& operator<<(std::ostream& out, const Elements<T, ConstT>& array) {
  print(out, array.handle(), [](std::ostream& to, const void* element) {
    const T& value = *static_cast<const T*>(element);
    if constexpr (std::is_same_v<const T, const signed char> || std::is_same_v<const T, const unsigned char>) {
      to << +value;
    } else {
      to << value;
    }
  });
  return out;
}

}  // namespace detail

/// Waits for an array or slice and prints it in nested brackets, each element with the stream's format.
/// Beyond 1,000 elements it prints, and downloads, only three at each end of each long axis.
using detail::operator<<;

}  // namespace rill
