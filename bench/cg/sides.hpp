// Conjugate gradients for the 5-point Laplacian on a square, with zeros around it. Each pass starts from x = 0.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpu/select.hpp"
#include "harness/side.hpp"

/// Element i of the product with p. A macro, so that every side's compiler sees the same text. i and side are unsigned.
#define BENCH_LAPLACIAN(p, i, side)                                                      \
  (4 * p[i] - (i % side > 0 ? p[i - 1] : 0.0) - (i % side < side - 1 ? p[i + 1] : 0.0) - \
   (i >= side ? p[i - side] : 0.0) - (i < side * (side - 1) ? p[i + side] : 0.0))

namespace bench::cg {

/// It must outlive the sides, whose result is x.
struct Problem {
  unsigned side = 0;
  int limit = 0;         ///< Iterations in a pass.
  double tolerance = 0;  ///< Of the squared residual, which is read in every iteration.
  std::vector<double> b;
};

std::unique_ptr<Side> make_rill_side(const Problem& problem, const std::string& device);
/// Loads cuBLAS, and throws Unavailable if it is not there.
std::unique_ptr<Side> make_cublas_side(Gpu gpu, const Problem& problem);

}  // namespace bench::cg
