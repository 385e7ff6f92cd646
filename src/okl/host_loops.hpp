#pragma once

// Forms of @inner loop that a CPU runs faster in another order, with the same result.

#include "okl/analysis.hpp"

namespace rill::detail::okl {

/// Fills in the loop's `limit` or `sweep`, if it has one. Its effects must be known, and its iterator in scope.
/// `count` is its length, if that is a constant.
void find_host_form(Statement& statement, std::optional<std::int64_t> count, const Analysis& analysis);

/// Makes tiles of several axes longer along the last, for memory to be read in long runs. A tile's size means nothing
/// else on a CPU, as long as it stops at its bound and no @exclusive variable is in scope.
void widen_tiles(Statement& statement);

}  // namespace rill::detail::okl
