// Two independent chains of kernels, one on each of two arrays, and a kernel that joins them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "gpu/select.hpp"
#include "harness/side.hpp"

/// A macro, so that every side's compiler sees the same text.
#define BENCH_COLLATZ(x) ((x) % 2 ? 3 * (x) + 1 : (x) >> 1)

namespace bench::branch_join {

using Word = std::uint32_t;
using Words = std::vector<Word>;

inline constexpr int chain_length = 30;

/// It must outlive the sides.
struct Problem {
  Words a;
  Words b;
  Word increment = 1;  ///< What each kernel of b's chain adds.

  [[nodiscard]] int size() const { return static_cast<int>(a.size()); }
};

/// What the host function does to each element of a.
inline void finish(Word& x) { x += 5; }

/// Some evenly spaced elements, with the last.
Words sample(const Words& words);
/// The result of a resident side.
Words sample(const Words& a, const Words& b);

// A pass of these goes from the problem's vectors, through the host function, to a vector that is the result.

enum class HostToHost {
  streams,
  graph,         ///< With the host function as a node.
  fused,         ///< One kernel between the copies.
  fused_pinned,  ///< One kernel that works on pinned memory in place.
};

std::unique_ptr<Side> make_rill_side(const Problem& problem, const std::string& device);
std::unique_ptr<Side> make_cuda_side(Gpu gpu, const Problem& problem, HostToHost way);

// A pass of these runs only the kernels, on the arrays that the pass before left on the device.

enum class Resident {
  graph,         ///< An element to a thread.
  vector_graph,  ///< Four elements to a thread.
  fused,
};

std::unique_ptr<Side> make_resident_rill_side(const Problem& problem, const std::string& device);
std::unique_ptr<Side> make_cuda_side(Gpu gpu, const Problem& problem, Resident way);
std::unique_ptr<Side> make_openmp_side(const Problem& problem);
std::unique_ptr<Side> make_fused_openmp_side(const Problem& problem);

}  // namespace bench::branch_join
