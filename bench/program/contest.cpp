#include "program/contest.hpp"

#include <memory>
#include <utility>

#include "opencl/sides.hpp"

namespace bench {

Contest::Contest(Program program, Options options, Timed timed)
    : program_(std::move(program)), options_(std::move(options)), timed_(timed) {}

Contest& Contest::rill(Target target) {
  return add("rill", [this] { return make_rill_side(program_, options_.device, timed_); }, target);
}

Contest& Contest::rill_slicing(Target target) {
  return add("rill-slice", [this] { return make_rill_slicing_side(program_, options_.device); }, target);
}

Contest& Contest::rill_recorded() {
  return add("rill-graph", [this] { return make_rill_recorded_side(program_, options_.device); }, {});
}

Contest& Contest::rill_native() {
  const auto make = [this](auto gpu) { return make_rill_native_side(gpu, program_, options_.device); };
  return add("rill-nvcc", on_gpu(options_, make), {});
}

Contest& Contest::rill_occa() {
  return add("rill-occa", [this] { return make_occa_side(program_, options_.device); }, {});
}

Contest& Contest::rill_okl() {
  return add("rill-okl", [this] { return make_okl_side(program_, options_.device); }, {});
}

Contest& Contest::openmp(Target target) {
  return add("openmp", [this] { return make_openmp_side(program_); }, target);
}

Contest& Contest::opencl(Target target) {
  Program in_one_thread = program_;
  in_one_thread.threads = 1;
  add("opencl", [this, in_one_thread] { return opencl::make_chain_side(in_one_thread, options_.device); }, target);
  if (program_.threads == 1) return *this;
  return add("opencl-threads", [this] { return opencl::make_chain_side(program_, options_.device); }, {});
}

Contest& Contest::stream(Target target) {
  const auto make = [this](auto gpu) { return make_stream_side(gpu, program_, timed_); };
  return add("stream", on_gpu(options_, make), target);
}

Contest& Contest::graph(Target target) {
  const auto make = [this](auto gpu) { return make_graph_side(gpu, program_, Launch::plain); };
  return add("graph", on_gpu(options_, make), target);
}

Contest& Contest::dependent_graph(Target target) {
  const auto make = [this](auto gpu) { return make_graph_side(gpu, program_, Launch::dependent); };
  return add("graph-pdl", on_gpu(options_, make), target);
}

Contest& Contest::patched_graph(Target target) {
  const auto make = [this](auto gpu) { return make_patched_graph_side(gpu, program_); };
  return add("graph-patched", on_gpu(options_, make), target);
}

Contest& Contest::cudastf(Target target) {
#if RILL_BENCH_CUDASTF
  const SideFactory make = on_gpu(options_, [this](auto gpu) { return make_cudastf_side(gpu, program_); });
#else
  const SideFactory make = []() -> std::unique_ptr<Side> { throw Unavailable("built without CUDASTF"); };
#endif
  return add("cudastf", make, target);
}

Contest& Contest::add(std::string name, SideFactory make, Target target) {
  entrants_.push_back({std::move(name), std::move(make), target});
  return *this;
}

Outcome Contest::run() const {
  const Calls calls = program_.calls(0);
  return compare(
      {.metric = microseconds_per("kernel", calls.size()),
       .sizes = {{"kernels", std::ssize(calls)}, {"arrays", program_.arrays}, {"elements", program_.elements}},
       .expected = [this](int passes) { return expected_result(program_, passes); },
       .entrants = entrants_},
      options_);
}

Program chains(unsigned width, const Options& options) {
  const int elements = tiny_elements(options);
  Calls calls;
  for (int k = 0; k < kernels_per_pass(options); ++k) {
    const unsigned chain = static_cast<unsigned>(k) % width;
    calls.push_back({.count = elements, .out = chain, .lane = chain});
  }
  return {.arrays = width, .elements = elements, .lanes = width, .calls = [calls](int) { return calls; }};
}

}  // namespace bench
