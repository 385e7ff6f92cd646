#include <cstdint>
#include <memory>
#include <rill/rill.hpp>
#include <string>
#include <vector>

#include "program/rill_program_side.hpp"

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

void issue(const Call& call, Arrays& arrays) {
  const rill::Range range{call.count};
  const rill::Slice<Word>& out = arrays[call.out];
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

}  // namespace

std::unique_ptr<Side> make_rill_side(const Program& program, const std::string& device, Timed timed) {
  return make_issuing_side(program, device, timed, issue);
}

std::unique_ptr<Side> make_rill_recorded_side(const Program& program, const std::string& device) {
  return make_issuing_side(program, device, Timed::to_completion, issue, true);
}

std::unique_ptr<Side> make_rill_slicing_side(const Program& program, const std::string& device) {
  return make_issuing_side(program, device, Timed::calls_only, issue_on_slice);
}

}  // namespace bench
