#include <cstdint>
#include <memory>
#include <rill/rill.hpp>
#include <string>
#include <vector>

#include "harness/rill_side.hpp"
#include "program/sides.hpp"

namespace bench {
namespace {

RILL_KERNEL(stir, (std::int64_t i, rill::View<std::uint32_t> out, std::uint32_t scalar),
            { out[i] = BENCH_STIR(out[i], scalar); });

RILL_KERNEL(scramble, (std::int64_t i, rill::View<std::uint32_t> out), { out[i] = BENCH_SCRAMBLE(out[i]); });

RILL_KERNEL(blend, (std::int64_t i, rill::View<std::uint32_t> out, rill::View<const std::uint32_t> a),
            { out[i] = BENCH_BLEND(out[i], a[i]); });

RILL_KERNEL(combine,
            (std::int64_t i, rill::View<std::uint32_t> out, rill::View<const std::uint32_t> a,
             rill::View<const std::uint32_t> b, rill::View<const std::uint32_t> c),
            { out[i] = BENCH_COMBINE(a[i], b[i], c[i]); });

using Arrays = std::vector<rill::Array<Word>>;

void issue(const Call& call, Arrays& arrays) {
  const rill::Range range{call.count};
  rill::Array<Word>& out = arrays[call.out];
  switch (call.kernel) {
    case Kernel::stir:
      stir(range, out, call.scalar);
      break;
    case Kernel::scramble:
      scramble(range, out);
      break;
    case Kernel::blend:
      blend(range, out, arrays[call.in[0]]);
      break;
    case Kernel::combine:
      combine(range, out, arrays[call.in[0]], arrays[call.in[1]], arrays[call.in[2]]);
      break;
  }
}

void issue_on_slice(const Call& call, Arrays& arrays) {
  stir(rill::Range{call.count}, arrays[call.out].slice(0, call.count), call.scalar);
}

template <void (*Issue)(const Call&, Arrays&)>
class RillProgramSide final : public ProgramSide<RillSide> {
 public:
  RillProgramSide(const Program& program, const std::string& device_name, Timed timed)
      : ProgramSide(program, device_name),
        arrays_(program.make_arrays([this](const Words& words) { return rill::array(words, device()); })),
        timed_(timed) {
    rill::sync();
  }

  void run() override {
    for (const Call& call : calls()) Issue(call, arrays_);
    if (timed_ == Timed::to_completion) rill::sync();
  }

  void settle() override {
    if (timed_ == Timed::calls_only) rill::sync();
  }

  Values result() override {
    return concatenate(arrays_, [](const rill::Array<Word>& array) { return array.to_vector(); });
  }

 private:
  Arrays arrays_;
  Timed timed_;
};

}  // namespace

std::unique_ptr<Side> make_rill_side(const Program& program, const std::string& device, Timed timed) {
  return std::make_unique<RillProgramSide<issue>>(program, device, timed);
}

std::unique_ptr<Side> make_rill_slicing_side(const Program& program, const std::string& device) {
  return std::make_unique<RillProgramSide<issue_on_slice>>(program, device, Timed::calls_only);
}

}  // namespace bench
