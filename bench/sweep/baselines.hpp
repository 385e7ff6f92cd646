#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "gpu/select.hpp"
#include "harness/side.hpp"
#include "sweep/pattern.hpp"

namespace bench::sweep {

/// A pass makes `calls` calls on `elements` elements of the pattern, and waits once.
struct Load {
  const Pattern& pattern;
  int elements;
  int calls;

  [[nodiscard]] std::size_t size_bytes() const { return elements * size_bytes_of(pattern.element()); }
  /// A copy's result is this many of its last bytes, each as a word.
  [[nodiscard]] std::size_t tail_bytes() const { return std::min<std::size_t>(size_bytes(), 4096); }
};

enum class CubReduction { sum, min, argmin };

std::unique_ptr<Side> make_device_copy_side(Gpu gpu, const Load& load);
/// Its result is a real and an imaginary part. Integers are added in 64 bits, as Rill adds them.
std::unique_ptr<Side> make_cub_side(Gpu gpu, const Load& load, CubReduction reduction);

}  // namespace bench::sweep
