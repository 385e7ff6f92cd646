#include "harness/comparison.hpp"
#include "harness/registry.hpp"
#include "harness/rill_side.hpp"
#include "okl/kernels.hpp"

namespace bench::okl {
namespace {

constexpr int calls_per_pass = 20;

class KernelSide final : public RillSide {
 public:
  KernelSide(const char* name, int size, const rill::BuildOptions& options)
      : RillSide("cpu"),
        kernel_(rill::Program::from_source(std::string(kernels), options, device())
                    .kernel<int, const int*, const double*, const double*, double*>(name)),
        ids_(rill::cast<int>(rill::random<double>({size}, 1, device()) * size)),
        a_(rill::random<double>({size}, 2, device())),
        x_(rill::random<double>({size}, 3, device())),
        y_(rill::zeros<double>({size}, device())) {
    rill::sync();
  }

  void run() override {
    for (int call = 0; call < calls_per_pass; ++call) kernel_(y_.size(), ids_, a_, x_, y_);
    rill::sync();
  }

  Values result() override { return y_.to_vector(); }

 private:
  rill::NativeKernel<int, const int*, const double*, const double*, double*> kernel_;
  rill::Array<int> ids_;
  rill::Array<double> a_, x_, y_;
};

Outcome run_okl_cpu(const Options& options) {
  const int size = options.elements.value_or(1 << 16);
  const rill::BuildOptions loops{.preamble = std::string(as_loops)};
  const rill::BuildOptions threads{.language = rill::Language::okl, .preamble = std::string(as_okl)};
  rill::BuildOptions one_thread = threads;
  one_thread.one_thread = true;
  Outcome all;
  for (const char* name : {"tensor", "dot", "gather", "axpy", "stencil"}) {
    const auto side = [&](const rill::BuildOptions& how) {
      return [&, name] { return std::make_unique<KernelSide>(name, size, how); };
    };
    const auto expected = [&](int) {
      KernelSide reference(name, size, loops);
      reference.run();
      return reference.result();
    };
    Outcome outcome = compare({.metric = microseconds_per("call", calls_per_pass),
                               .sizes = {{"elements", size}},
                               .expected = expected,
                               .tolerance = 1e-12,
                               .entrants = {{"rill", side(one_thread)},
                                            {"loops", side(loops), Target::faster(1)},
                                            {"threads", side(threads)}}},
                              options);
    for (Row& row : outcome.rows) row.side = name + ("/" + row.side);
    outcome.rows.insert(outcome.rows.begin(), all.rows.begin(), all.rows.end());
    all = std::move(outcome);
  }
  return all;
}

const Registration okl_cpu("okl-cpu", "OKL on one thread of the CPU, beside its loops as written and on all threads",
                           run_okl_cpu);

}  // namespace
}  // namespace bench::okl
