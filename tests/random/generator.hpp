#pragma once

#include <cstdint>

#include "random/program.hpp"

namespace rill::test {

struct Recipe {
  bool loops = false;     ///< Loops that are baked, and then break what their Plans assumed.
  bool failures = false;  ///< Host functions that throw.
  bool large = false;     ///< Arrays above 100,000 elements, since only large Ops are spread over several lanes.
  bool fusable = false;   ///< Most steps share a few regions of one shape, since only Ops of one size fuse.
};

/// The same seed and recipe give the same program on every machine.
Program generate(std::uint64_t seed, Recipe recipe);

}  // namespace rill::test
