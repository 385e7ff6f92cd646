#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <rill/mpi.hpp>

namespace bench {

struct Sizes {
  int cells;  ///< Along each axis.
  int steps;  ///< In a pass.
};

// Each prints its figures on rank 0, and throws if two sides' results differ.

void halo(Sizes sizes);
void messages(Sizes sizes);
void weak(Sizes sizes);
void remote(Sizes sizes);

/// The median of five passes, after two others, in seconds for each step. All of `ranks` call it.
template <class Step>
double time_steps(
    int steps, Step step, MPI_Comm ranks = MPI_COMM_WORLD, const std::function<void()>& wait = [] { rill::sync(); }) {
  std::array<double, 7> seconds{};
  for (double& pass : seconds) {
    MPI_Barrier(ranks);
    const auto start = std::chrono::steady_clock::now();
    for (int at = 0; at < steps; ++at) step();
    wait();
    pass = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / steps;
    MPI_Allreduce(MPI_IN_PLACE, &pass, 1, MPI_DOUBLE, MPI_MAX, ranks);
  }
  std::sort(seconds.begin() + 2, seconds.end());
  return seconds[4];
}

}  // namespace bench
