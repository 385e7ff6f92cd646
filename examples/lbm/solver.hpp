#pragma once

#include <rill/mpi.hpp>

#include "kernels.hpp"

namespace lbm {

enum class Case : std::uint8_t { vortex, cavity };

inline constexpr float viscosity = 0.02F;
inline constexpr float speed = 0.05F;

/// Rows stay whole, and only an axis that is cut has a halo.
inline rill::mpi::GridOptions grid_options(int ranks, int size, Case which) {
  const bool periodic = which == Case::vortex;
  rill::mpi::GridOptions options{.periodic = {periodic, periodic, periodic}, .ranks = {0, 0, 1}};
  options.ranks = rill::mpi::Grid::split(ranks, {size, size, size}, options);
  options.halo = {options.ranks[0] > 1, options.ranks[1] > 1, 0};
  return options;
}

/// A halo needs the populations that move from it into the block.
inline bool moves_inward(rill::mpi::PerAxis<int> side, int direction) {
  return (side[0] == 0 || step(direction, 0) == -side[0]) && (side[1] == 0 || step(direction, 1) == -side[1]);
}

inline Lattice lattice_for(int size, const rill::mpi::GridOptions& options) {
  return {size, 1 / (3 * viscosity + 0.5F), speed, {options.halo[0] == 0, options.halo[1] == 0, true}};
}

class Solver {
 public:
  Solver(const rill::mpi::Communicator& ranks, int size, Case which, const rill::mpi::GridOptions& options)
      : grid_(ranks, {size, size, size}, options), case_(which), lattice_(lattice_for(size, options)) {
    grid_.apply(start, f_, rill::mpi::first_cell, size, which == Case::vortex ? speed : 0.0F);
  }

  void step() {
    const auto& kernel = case_ == Case::cavity ? advance<true> : advance<false>;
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
  Case case_;
  Lattice lattice_;
  rill::mpi::Field<float> f_ = grid_.zeros<float>({directions, moves_inward});
  rill::mpi::Field<float> next_ = grid_.zeros<float>({directions, moves_inward});
};

}  // namespace lbm
