// What host functions, host views, events and library calls cost among kernels.

#include "between/sides.hpp"
#include "harness/registry.hpp"
#include "program/contest.hpp"
#include "program/rill_program_side.hpp"

namespace bench::between {
namespace {

RILL_KERNEL(advance, (std::int64_t i, rill::View<std::uint32_t> out, std::uint32_t scalar),
            { out[i] = BENCH_STIR(out[i], scalar); });

std::unique_ptr<Side> make_stepping_side(const Program& program, const std::string& device, Step step) {
  if (step >= Step::library_call && device.starts_with("opencl")) throw Unavailable("OpenCL takes no library calls");
  auto issue = [step, stream = rill::Device(device).stream("one"), other = rill::Device(device).stream("other")](
                   const Call& call, Arrays& arrays) mutable {
    const rill::Slice<Word>& array = arrays[0];
    if (step == Step::event) {
      advance.on(stream)(rill::Range{call.count}, array, call.scalar);
      other.wait(stream.record());
      return std::swap(stream, other);
    }
    advance(rill::Range{call.count}, array, call.scalar);
    const auto read = [](rill::View<const Word>) {};
    if (step == Step::reader) rill::on_host(read, array);
    if (step == Step::concurrent_reader) rill::on_host(rill::concurrent(read), array);
    if (step == Step::writer) rill::on_host([](rill::View<Word>) {}, array);
    if (step == Step::host_view) static_cast<void>(array.host_read());
    const auto call_library = [](rill::ForeignStream, rill::View<Word>) {};
    if (step == Step::library_call) rill::library_call(call_library, array);
    if (step == Step::capturable_call) rill::library_call(rill::capturable(call_library), array);
  };
  return make_issuing_side(program, device, Timed::to_completion, issue);
}

Outcome run_between(Options options) {
  options.kernels = options.kernels.value_or(200);
  options.quiet_seconds = std::min(options.quiet_seconds, 0.05);
  const Program program = chains(1, options);
  Outcome all{"us/step", {}, {}};
  int number = 0;
  for (const char* name :
       {"reader", "concurrent-reader", "writer", "host-view", "event", "library-call", "capturable-call"}) {
    const auto step = static_cast<Step>(number++);
    all.add(
        name,
        compare(
            {.metric = microseconds_per("step", *options.kernels),
             .expected = [&](int passes) { return expected_result(program, passes); },
             .entrants = {{"rill", [&] { return make_stepping_side(program, options.device, step); }},
                          {"stream", on_gpu(options, [&](auto gpu) { return make_cuda_side(gpu, program, step); })}}},
            options));
  }
  return all;
}

const Registration between("between", "a host function, a host view, an event or a library call after each kernel",
                           [](const Options& options) { return run_between(options); });

}  // namespace
}  // namespace bench::between
