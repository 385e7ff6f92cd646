#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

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

/// The elements of a result that are checked. The step is odd, to meet every lane of a vector, and the last element is
/// always among them.
struct Sample {
  explicit Sample(std::int64_t count) : size(count), step(count / 2000 | 1), first((count + step - 1) % step) {}

  std::int64_t size, step, first;
};

/// What users would call, or write, in place of a case.
enum class Peer {
  sum,
  min,
  argmin,
  cumsum,
  cumsum_of_columns,
  cumsum_of_rows,
  select,
  random,
  gather,
  scatter_add,
  matmul,
  // Only on the CPU, since a GPU does these about as fast as the copy.
  transposed_add,
  transposed_copy,
  permuted_copy
};

constexpr bool is_reduction(Peer peer) { return peer == Peer::sum || peer == Peer::min || peer == Peer::argmin; }

/// What the others take beside the Load.
struct Operands {
  const Pattern& second;
  const Pattern& mask;
  std::int64_t side;   ///< Of the square that has the columns and rows.
  std::int64_t edge;   ///< Of the cube.
  std::int64_t order;  ///< Of the matrices.
  std::uint64_t seed;
  std::vector<std::uint32_t> indices{};
};

template <class T>
std::vector<double> with_imaginary_parts(const std::vector<T>& reals) {
  std::vector<double> parts;
  for (const T value : reals) parts.insert(parts.end(), {value, 0.0});
  return parts;
}

std::unique_ptr<Side> make_device_copy_side(Gpu gpu, const Load& load);
// The results of these have a real and an imaginary part for each element.
/// The reductions. Integers are added in 64 bits, as Rill adds them.
std::unique_ptr<Side> make_cub_side(Gpu gpu, const Load& load, Peer reduction);
/// The others, for floats and doubles.
std::unique_ptr<Side> make_array_side(Gpu gpu, const Load& load, Peer peer, const Operands& operands, Sample sample);
std::unique_ptr<Side> make_host_array_side(const Load& load, Peer peer, const Operands& operands, Sample sample);

}  // namespace bench::sweep
