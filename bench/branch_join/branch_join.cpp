#include <algorithm>
#include <utility>
#include <vector>

#include "branch_join/sides.hpp"
#include "harness/comparison.hpp"
#include "harness/registry.hpp"
#include "opencl/sides.hpp"

namespace bench::branch_join {

Words sample(const Words& words) {
  const std::size_t step = words.size() / 1024 | 1;
  Words some;
  for (std::size_t i = (words.size() - 1) % step; i < words.size(); i += step) some.push_back(words[i]);
  return some;
}

Words sample(const Words& a, const Words& b) {
  Words both = sample(a);
  for (const Word word : sample(b)) both.push_back(word);
  return both;
}

namespace {

constexpr int large_elements = 1 << 26;

Problem make_problem(int elements) { return {random_words(elements, 1), random_words(elements, 2)}; }

void reference_pass(Problem& problem) {
  for (int k = 0; k < chain_length; ++k) {
    for (Word& x : problem.a) x = BENCH_COLLATZ(x);
    for (Word& y : problem.b) y += problem.increment;
  }
  for (std::size_t i = 0; i < problem.a.size(); ++i) problem.a[i] += problem.b[i];
}

Words expected_on_host(Problem problem) {
  reference_pass(problem);
  for (Word& x : problem.a) finish(x);
  return std::move(problem.a);
}

Words expected_resident(const Problem& problem, int passes) {
  Problem some{sample(problem.a), sample(problem.b), problem.increment};
  for (int pass = 0; pass < passes; ++pass) reference_pass(some);
  for (const Word word : some.b) some.a.push_back(word);
  return std::move(some.a);
}

template <class Way>
SideFactory cuda(const Problem& problem, Way way, const Options& options) {
  return on_gpu(options, [&problem, way](auto gpu) { return make_cuda_side(gpu, problem, way); });
}

Sizes sizes(const Problem& problem) { return {{"kernels", 2 * chain_length + 1}, {"elements", problem.size()}}; }

Outcome run_small(const Options& options) {
  const Problem problem = make_problem(options.elements.value_or(100));
  return compare({.metric = microseconds_per("pass", 1),
                  .sizes = sizes(problem),
                  .expected = [&](int) { return expected_on_host(problem); },
                  .entrants = {{"rill", [&] { return make_rill_side(problem, options.device); }},
                               {"streams", cuda(problem, HostToHost::streams, options)},
                               {"graph", cuda(problem, HostToHost::graph, options), Target::faster(2.5)},
                               {"fused", cuda(problem, HostToHost::fused, options)},
                               {"fused-pinned", cuda(problem, HostToHost::fused_pinned, options)},
                               {"opencl", [&] { return opencl::make_host_to_host_side(problem, options.device); },
                                Target::faster(4)}}},
                 options);
}

Outcome compare_resident(const Problem& problem, const std::string& device, std::vector<Entrant> baselines,
                         const Options& options) {
  baselines.insert(baselines.begin(), {"rill", [&] { return make_resident_rill_side(problem, device); }});
  return compare({.metric = {"ms/pass", [](double seconds) { return seconds * 1e3; }},
                  .sizes = sizes(problem),
                  .expected = [&](int passes) { return expected_resident(problem, passes); },
                  .entrants = std::move(baselines)},
                 options);
}

Outcome run_large(const Options& options) {
  const Problem problem = make_problem(options.elements.value_or(large_elements));
  return compare_resident(
      problem, options.device,
      {{"graph", cuda(problem, Resident::graph, options), Target::faster(20)},
       {"graph-vector", cuda(problem, Resident::vector_graph, options)},
       {"fused", cuda(problem, Resident::fused, options), Target::within(1.15)},
       {"opencl", [&] { return opencl::make_resident_side(problem, options.device); }, Target::faster(15)}},
      options);
}

Outcome run_on_cpu(const Options& options) {
  const Problem problem = make_problem(options.elements.value_or(large_elements));
  return compare_resident(problem, "cpu",
                          {{"openmp", [&] { return make_openmp_side(problem); }},
                           {"fused", [&] { return make_fused_openmp_side(problem); }, Target::within(1.3)}},
                          options);
}

const Registration small("branch-join", "two chains, a join and a host function, from host data to host result",
                         run_small);
const Registration large("branch-join-large", "the kernels of branch-join on 2^26 resident elements", run_large);
const Registration on_cpu("cpu-branch-join", "branch-join-large on all cores of the CPU, whatever --device says",
                          run_on_cpu);

}  // namespace
}  // namespace bench::branch_join
