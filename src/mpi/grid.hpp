#pragma once

#include <rill/mpi/grid.hpp>

#include "mpi/halo.hpp"

namespace rill::detail::net {

using Side = mpi::PerAxis<int>;

struct GridState {
  GridState(const mpi::Communicator& all, const Shape& whole, const mpi::GridOptions& given, CallSite site);

  int axes() const { return cells.rank(); }
  Box block_of(int rank) const;
  /// -1 where the grid ends.
  int neighbour(Side side) const;
  /// Whether what goes there is a message.
  bool is_far(int peer) const { return peer >= 0 && (peer != ranks.rank() || !options.local_copies); }

  const mpi::Communicator ranks;
  const Shape cells;
  const mpi::GridOptions options;
  const Origin origin;
  const Side split;
  const Box block;
  const Device device;
  Halos halos;
  std::vector<Side> sides;  ///< Of the halo, in an order that all ranks share.
  /// The cells that other ranks need, which are also those that need theirs; and the rest, which may be none.
  std::vector<Box> border;
  Box interior;
};

struct FieldState {
  std::shared_ptr<GridState> grid;
  Element element;
  Handle all;  ///< With the halo.
  std::vector<Halos::Part> sends{};
  std::vector<Halos::Part> receives{};
  std::vector<std::pair<Listed, Listed>> copies{};  ///< From the rank's own cells to its halo.
  bool is_current = false;                          ///< Its halo.
  bool is_needed = false;                           ///< Some kernel has read it, so another will.
  std::uint64_t writes = 0;                         ///< The storage's count when the halo became current.
};

/// `first` counts from the block's first cell, and so is negative in the halo.
Handle cut(const FieldState& field, const Box& box);

}  // namespace rill::detail::net
