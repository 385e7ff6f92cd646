#include <algorithm>
#include <ostream>
#include <rill/shape.hpp>

#include "base/message.hpp"

namespace rill {

Shape::Shape(std::span<const std::int64_t> extents) : rank_(static_cast<int>(extents.size())) {
  if (extents.size() > max_rank) {
    detail::fail<ShapeError>({"Shape", {}}, "{} axes were given, but the most is {}", extents.size(), max_rank);
  }
  std::ranges::copy(extents, extents_.begin());
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << detail::describe(shape); }

}  // namespace rill
