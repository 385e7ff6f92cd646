#pragma once

// A random program as plain data. Its arrays live in numbered slots, which never shrink below their first shape, so
// every step is valid whatever ran before it.

#include <cstdint>
#include <iosfwd>
#include <rill/shape.hpp>
#include <vector>

namespace rill::test {

/// Wraps round, so that no program overflows and every result is exact.
using Word = std::uint32_t;
using Values = std::vector<Word>;

struct Cut {
  std::int64_t low = 0;
  std::int64_t count = 1;
  std::int64_t step = 1;
  bool selected = false;  ///< The axis is left out of the slice.

  std::int64_t high() const { return count == 0 ? low : low + (count - 1) * step + 1; }
};

/// A strided box, with one cut for each axis of the array in `slot`.
struct Region {
  int slot = 0;
  std::vector<Cut> cuts;

  static Region all_of(int slot, const Shape& shape);
  Shape shape() const;
};

struct Operation;

struct Step {
  const Operation* operation = nullptr;
  Region target;
  std::vector<Region> inputs;
  Word scalar = 0;
  Word drift = 0;  ///< Added to the scalar in each pass.
};

struct Block {
  std::vector<Step> steps;
  int passes = 1;
  bool is_to_be_baked = false;  ///< A device that bakes in the background may get more passes.
  bool on_another_thread = false;
};

struct Program {
  std::uint64_t seed = 0;
  std::vector<Shape> slots;
  std::vector<Block> blocks;
};

std::ostream& operator<<(std::ostream& out, const Step& step);
std::ostream& operator<<(std::ostream& out, const Program& program);

}  // namespace rill::test
