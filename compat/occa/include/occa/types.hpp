#pragma once

#include <cstdint>
#include <exception>
#include <ostream>
#include <string>
#include <utility>

namespace occa {

using dim_t = std::int64_t;
using udim_t = std::uint64_t;

/// All that this interface throws. Rill's own errors arrive as one, with their message.
class exception : public std::exception {
 public:
  explicit exception(std::string text) : message(std::move(text)) {}

  const char* what() const noexcept override { return message.c_str(); }
  std::string toString() const { return message; }
  friend std::ostream& operator<<(std::ostream& out, const exception& error) { return out << error.message; }

  std::string message;
};

/// The extents of a native kernel's grid or block.
struct dim {
  dim() = default;
  dim(udim_t along_x, udim_t along_y = 1, udim_t along_z = 1) : x(along_x), y(along_y), z(along_z) {}

  udim_t x = 1;
  udim_t y = 1;
  udim_t z = 1;
};

}  // namespace occa
