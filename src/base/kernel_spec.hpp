#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>

#include "base/function.hpp"

namespace rill::detail {

/// Of the prelude's TileWalk.
inline constexpr int tile_side = 32;

/// All that decides a kernel's source: steps that run one after another for each index. It holds no scalar's value,
/// no extent and no address, so none of those causes a compile. The first argument is always the amount of work.
/// A map's second is where that work begins: 0, except in a tile.
struct KernelSpec {
  /// How an operand moves along its last axis.
  enum class Layout : std::uint8_t { contiguous, uniform, strided };

  /// Elements that the steps share. At `offset` are its address, then the strides that its layout leaves open.
  struct Operand {
    std::uint16_t offset;
    std::uint8_t shape;  ///< 0 is the plain index.
    Layout layout;
    bool loaded;
    bool stored;
  };

  /// A way of splitting the index into coordinates. At `offset` is a Divisor for each axis but the first.
  struct Split {
    std::uint16_t offset;
    std::uint16_t rank;
  };

  /// Where a parameter gets its argument.
  struct Input {
    enum class From : std::uint16_t { bytes, pointer, operand };

    From from;
    std::uint16_t at;  ///< An offset among the argument bytes, or an operand.
  };

  /// The order in which the work goes through the indices. Rows and columns end in a reduction.
  enum class Walk : std::uint8_t { indices, tiles, rows, columns };

  struct Form {
    std::uint16_t size_bytes = 0;  ///< Of the arguments.
    std::uint16_t walk_offset = 0;
    std::uint16_t tail_steps = 0;  ///< So many of the last steps run once, after a reduction to a single result.
    std::uint16_t width = 1;       ///< Indices for each GPU thread.
    Walk walk = Walk::indices;
    bool contract = false;  ///< A multiply and an add may become one operation: never in what can be fused.
    bool packed = false;    ///< A thread's indices are neighbours, and so are their elements in memory.
    bool unit_strides = false;
    bool wide = false;
    bool interleaved = false;  ///< A CPU thread takes several vectors at once, to hide the latency of a long chain.
  };

  boost::container::small_vector<const Function*, 1> steps;
  boost::container::small_vector<Input, 8> inputs;  ///< For each parameter of each step.
  boost::container::small_vector<Operand, 4> operands;
  boost::container::small_vector<Split, 2> shapes;
  Form form;

  bool operator==(const KernelSpec& other) const;

  struct Hash {
    std::size_t operator()(const KernelSpec& spec) const;
  };
};

}  // namespace rill::detail
