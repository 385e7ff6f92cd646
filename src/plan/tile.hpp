// The tile pass. A tile is the same kernel on a part of its work, with the indices that it would have had anyway, so
// the bits are those of the whole. An operand that is not on the device gets an address that puts those indices in a
// piece of scratch memory.
#pragma once

#include <optional>

#include "plan/plan.hpp"

namespace rill::detail {

struct Tiling {
  struct Operand {
    Access access;
    Region region;  ///< Never whole.
    std::int64_t element_bytes;
    bool by_result;  ///< It has a reduction's results, not one element for each index.

    /// Whether its elements lie in their order, so that each tile has a stretch of the buffer to itself.
    bool is_in_order() const noexcept;
  };
  /// A half-open range.
  struct Stretch {
    std::int64_t begin;
    std::int64_t end;
  };

  /// A unit is an index of a map, or a result of a reduction.
  std::int64_t units;
  std::int64_t work_per_unit;
  std::int64_t granule;  ///< Tiles begin at multiples of this many units.
  Domain domain;
  std::vector<Operand> operands;

  Stretch elements(const Operand& operand, Stretch tile) const noexcept;
  /// From the aligned place at or before the first of those elements to the end of the last, in bytes.
  Stretch bytes(const Operand& operand, Stretch tile) const noexcept;
  /// What the operand takes of a tile's scratch memory.
  std::int64_t scratch_bytes(const Operand& operand, Stretch tile) const noexcept;
  /// The longest tile from `begin`, down to one granule, whose scratch memory stays within the bound.
  Stretch tile_from(std::int64_t begin, std::span<const Operand> streamed, std::int64_t most_bytes) const noexcept;
};

/// Null unless the launch is a map, with or without a reduction of neighbouring indices.
std::optional<Tiling> tiling_of(const Plan& plan, const Launch& launch, const Batch& batch);

}  // namespace rill::detail
