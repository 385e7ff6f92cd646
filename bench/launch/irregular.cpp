#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "harness/registry.hpp"
#include "program/contest.hpp"

namespace bench {
namespace {

constexpr unsigned arrays = 8;
constexpr std::array kernels = {Kernel::stir, Kernel::scramble, Kernel::blend, Kernel::combine};

/// Every call's kernel, arrays and scalar are drawn afresh, from another seed in every pass.
Calls random_calls(int length, int elements, int pass) {
  std::mt19937 random(static_cast<Word>(pass));
  std::array<unsigned, arrays> order{};
  std::iota(order.begin(), order.end(), 0U);
  Calls calls;
  for (int k = 0; k < length; ++k) {
    std::shuffle(order.begin(), order.end(), random);
    calls.push_back({.kernel = kernels.at(random() % kernels.size()),
                     .count = elements,
                     .out = order[0],
                     .in = {order[1], order[2], order[3]},
                     .scalar = static_cast<Word>(random())});
  }
  return calls;
}

Outcome run_irregular(const Options& options) {
  const int elements = tiny_elements(options);
  const int length = kernels_per_pass(options);
  const Program program{
      .arrays = arrays, .elements = elements, .calls = [=](int pass) { return random_calls(length, elements, pass); }};
  return Contest(program, options).rill().stream(Target::within(1.15)).run();
}

const Registration irregular("irregular", "a sequence of 4 kernels on 8 arrays that never repeats", run_irregular);

}  // namespace
}  // namespace bench
