#pragma once

#include <cstdint>
#include <memory>
#include <rill/detail/kernel_call.hpp>
#include <string>
#include <vector>

#include "base/native.hpp"

namespace rill::detail {

class Code;

/// The most that a kernel's arguments may take, which is what every CUDA device accepts.
inline constexpr std::uint32_t max_argument_bytes = 4096;

/// A kernel body with its template arguments and options, for any device. It lasts until the process ends.
///
/// An Op's argument bytes are: for an index kernel, the number of indices and a Divisor for each axis but the first;
/// then each parameter at its offset. Where an array stands for a value, its address stands in the value's place.
struct Function {
  struct InnerView {
    std::uint32_t offset;  ///< Within the parameter.
    int rank;
    Mode mode;
  };

  struct Slot {
    Parameter::Kind kind;
    Mode mode;
    ElementType type;
    std::uint32_t offset;
    std::string name;
    std::vector<InnerView> views;
  };

  std::string name;
  KernelOptions options;
  int index_rank = 0;  ///< 0 for a map, unless it takes its element's place first.
  std::vector<Slot> parameters;
  std::uint32_t size_bytes = 0;

  bool checked = false;  ///< Each of its views has, in its owner's place, the addresses of a ViewCheck and of a Shadow.
  bool limited = false;  ///< Its last parameter is not the body's, but a count of indices on the device.
  bool shifted = false;  ///< The same, for an Index that is added to each.

  /// The prelude's type that combines what the body returns, if anything does.
  std::string reducer;
  ElementType result{};
  bool ordered = false;  ///< The order in which it combines shows in the bits.

  bool reduces() const noexcept { return !reducer.empty(); }
  /// Marks the access to a reduction's results, which is no parameter.
  std::uint32_t result_offset() const noexcept { return size_bytes; }
  int block_size() const noexcept { return options.block_size > 0 ? options.block_size : 256; }

  std::string shared;      ///< The RILL_SHARED blocks that it sees. Functions that see the same have the same text.
  std::string definition;  ///< Defines `symbol`, a struct with the static member function `body`.
  std::string symbol;
  bool is_loop_free = false;  ///< As far as those texts show.
  bool shares_work = false;   ///< Much of what it computes is the same for a few neighbouring indices.

  /// Set if it is not Rill's to compile, and serves one device: a native kernel, or a call of a library.
  std::shared_ptr<const Code> code;
  NativeLimits limits;
  bool calls_library = false;
};

/// An extent, with what divides by it quickly: for n below 2^31, n / extent is (n * multiplier / 2^32 + n) >> shift.
struct Divisor {
  std::int64_t extent;
  std::uint32_t multiplier;
  std::uint32_t shift;
};

/// The most that a map's operand of this rank adds to a kernel's arguments: its address, strides and divisors.
constexpr std::size_t operand_bytes(std::int64_t rank) {
  return 8 + 8 * rank + (rank > 1 ? (rank - 1) * sizeof(Divisor) : 0);
}

/// The most that the amount of work and the way to walk it add to a kernel's arguments.
inline constexpr std::size_t walk_bytes = 72;

Divisor make_divisor(std::int64_t extent);

/// Whether a kernel over this many indices needs 64 bits for them. A GPU's last block counts past the end.
constexpr bool needs_wide_indices(std::int64_t count) { return count > (std::int64_t{1} << 31) - (1 << 20); }

}  // namespace rill::detail
