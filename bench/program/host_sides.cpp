#include <memory>
#include <utility>
#include <vector>

#include "harness/openmp.hpp"
#include "program/sides.hpp"

namespace bench {
namespace {

struct ReferenceLoop {
  template <class Body>
  static void run(int count, Body body) {
    if (count > 50'000) return parallel_for(count, body);
    for (int i = 0; i < count; ++i) body(i);
  }
};

template <class Loop>
class HostSide final : public ProgramSide<> {
 public:
  explicit HostSide(const Program& program)
      : ProgramSide(program), arrays_(program.make_arrays([](Words words) { return words; })) {}

  void run() override {
    for (const Call& call : calls()) apply(call);
  }

  Values result() override {
    return concatenate(arrays_, [](Words words) { return words; });
  }

 private:
  void apply(const Call& call) {
    Word* out = arrays_[call.out].data();
    const Word* a = arrays_[call.in[0]].data();
    const Word* b = arrays_[call.in[1]].data();
    const Word* c = arrays_[call.in[2]].data();
    const Word scalar = call.scalar;
    switch (call.kernel) {
      case Kernel::stir:
        return Loop::run(call.count, [=](int i) { out[i] = BENCH_STIR(out[i], scalar); });
      case Kernel::scramble:
        return Loop::run(call.count, [=](int i) { out[i] = BENCH_SCRAMBLE(out[i]); });
      case Kernel::blend:
        return Loop::run(call.count, [=](int i) { out[i] = BENCH_BLEND(out[i], a[i]); });
      case Kernel::combine:
        return Loop::run(call.count, [=](int i) { out[i] = BENCH_COMBINE(a[i], b[i], c[i]); });
    }
  }

  std::vector<Words> arrays_;
};

struct OpenMpLoop {
  template <class Body>
  static void run(int count, Body body) {
    parallel_for(count, body);
  }
};

}  // namespace

Words expected_result(const Program& program, int passes) {
  HostSide<ReferenceLoop> side(program);
  for (int pass = 0; pass < passes; ++pass) {
    side.prepare(pass);
    side.run();
  }
  return std::get<Words>(side.result());
}

std::unique_ptr<Side> make_openmp_side(const Program& program) {
  require_openmp();
  return std::make_unique<HostSide<OpenMpLoop>>(program);
}

}  // namespace bench
