#pragma once

#include <optional>
#include <rill/reductions.hpp>

#include "array/calls.hpp"

namespace rill::detail {

/// A shape as (outer, length, inner) about an axis, or with no axis as (1, size, 1).
struct AxisSplit {
  AxisSplit(const Shape& shape, std::optional<int> axis, const Origin& origin);

  std::int64_t outer = 1;
  std::int64_t length = 1;
  std::int64_t inner = 1;
  Shape rest;  ///< Without the axis.
};

/// How many of a mask's elements are true, in each of its chunks. It has one axis, and is not empty.
Handle count_in_chunks(const Handle& mask, std::int64_t chunk, const Origin& origin);

/// Reduces what an index kernel returns.
Handle reduce_index(const Function& function, Reducer reducer, NumberType type, RangeArgument range,
                    const Argument* arguments, const Origin& origin);

}  // namespace rill::detail
