#pragma once

#include <algorithm>
#include <rill/mpi.hpp>

#include "kernels.hpp"

namespace lbm {

enum class Case : std::uint8_t { vortex, cavity };

inline constexpr float viscosity = 0.02F;
inline constexpr float speed = 0.05F;

/// Rows stay whole. An axis has a halo if it is cut. On a CPU all have, since a loop that wraps is not vectorised.
inline rill::mpi::GridOptions grid_options(int ranks, int size, Case which) {
  const bool periodic = which == Case::vortex;
  rill::mpi::GridOptions options{.periodic = {periodic, periodic, periodic}, .ranks = {0, 0, 1}};
  options.ranks = rill::mpi::Grid::split(ranks, {size, size, size}, options);
  const bool all = periodic && rill::default_device().kind() == "cpu";
  options.halo = {all || options.ranks[0] > 1, all || options.ranks[1] > 1, all};
  return options;
}

/// A halo needs the populations that move from it into the block.
inline bool moves_inward(rill::mpi::PerAxis<int> side, int direction) {
  return std::ranges::all_of(std::array{0, 1, 2},
                             [&](int axis) { return side[axis] == 0 || step(direction, axis) == -side[axis]; });
}

inline Lattice lattice_for(int size, const rill::mpi::GridOptions& options) {
  return {size, 1 / (3 * viscosity + 0.5F), speed, {options.halo[0] == 0, options.halo[1] == 0}};
}

class Solver {
 public:
  Solver(const rill::mpi::Communicator& ranks, int size, Case which, const rill::mpi::GridOptions& options)
      : grid_(ranks, {size, size, size}, options),
        ends_(which == Case::cavity ? Ends::wall
              : options.halo[2] > 0 ? Ends::halo
                                    : Ends::other_end),
        lattice_(lattice_for(size, options)) {
    grid_.apply(start, f_, rill::mpi::first_cell, size, which == Case::vortex ? speed : 0.0F);
  }

  void step() {
    const auto& kernel = ends_ == Ends::wall   ? advance<Ends::wall>
                         : ends_ == Ends::halo ? advance<Ends::halo>
                                               : advance<Ends::other_end>;
    grid_.apply(kernel, next_, f_, rill::mpi::first_cell, lattice_);
    std::swap(f_, next_);
  }

  /// The density and the velocity.
  rill::mpi::Field<float> flows() const {
    auto result = grid_.zeros<float>({4, [](rill::mpi::PerAxis<int>, int) { return false; }});
    grid_.apply(measure, result, f_);
    return result;
  }

  /// The sums of the density and of the squared speed.
  std::vector<double> totals() const {
    const auto all = flows();
    const rill::Array<double> velocity = rill::cast<double>(all.read().slice(1, 4));
    auto sums = rill::empty<double>({2}, grid_.device());
    sums.select(0, 0) = rill::sum(rill::cast<double>(all.read().select(0, 0)));
    sums.select(0, 1) = rill::dot(velocity, velocity);
    grid_.communicator().all_reduce(sums);
    return sums.to_vector();
  }

  std::uint64_t checksum() const {
    const rill::Shape& block = grid_.block();
    const rill::Index<3> first{grid_.first()[0], grid_.first()[1], grid_.first()[2]};
    auto total = hash.sum(rill::Range{directions, block[0], block[1], block[2]}, f_.read(), first, lattice_.size);
    grid_.communicator().all_reduce(total);
    return total.item();
  }

  const rill::mpi::Grid& grid() const { return grid_; }

 private:
  rill::mpi::Grid grid_;
  Ends ends_;
  Lattice lattice_;
  rill::mpi::Field<float> f_ = grid_.zeros<float>({directions, moves_inward});
  rill::mpi::Field<float> next_ = grid_.zeros<float>({directions, moves_inward});
};

}  // namespace lbm
