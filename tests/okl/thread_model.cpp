#include "okl/thread_model.hpp"

#include <fmt/format.h>

#include <rill/array.hpp>
#include <rill/native.hpp>

#include "compile/prelude.hpp"

namespace rill::test {
namespace {

namespace okl = detail::okl;

constexpr std::string_view model = R"(
#include <ucontext.h>
#define __global__
#define __launch_bounds__(threads)
#define __shared__ static
#define __syncwarp __syncthreads
RILL_OKL_VECTOR(int2, int, 2)
static struct Index { unsigned x, y, z; } threadIdx, blockIdx, blockDim;
static struct Thread { ucontext_t context; bool has_ended; char stack[1 << 15]; } threads[1024], *current;
static ucontext_t scheduler;
static void __syncthreads() { swapcontext(&current->context, &scheduler); }

template <class Body>
static void launch(unsigned blocks, Index block, bool descending, Body body) {
  static Body* running;
  running = &body;
  blockDim = block;
  const unsigned count = block.x * block.y * block.z;
  for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x) {
    for (Thread* thread = threads; thread < threads + count; ++thread) {
      getcontext(&thread->context);
      thread->context.uc_stack = {thread->stack, 0, sizeof(thread->stack)};
      thread->context.uc_link = &scheduler;
      thread->has_ended = false;
      makecontext(&thread->context, +[] { (*running)(); current->has_ended = true; }, 0);
    }
    for (bool any = true; any;) {
      any = false;
      for (unsigned turn = 0; turn < count; ++turn) {
        const unsigned id = descending ? count - 1 - turn : turn;
        current = threads + id;
        threadIdx = {id % block.x, id / block.x % block.y, id / block.x / block.y};
        if (!current->has_ended) any = true, swapcontext(&scheduler, &current->context);
      }
    }
  }
}
)";

std::string launches_of(const okl::Translation& translation, std::size_t kernel, int n) {
  const okl::Launches& launches = translation.launches(kernel);
  std::vector<okl::Value> variables(launches.variables, {.integer = n});
  const auto value = [&](okl::Formula formula) { return launches.formulas.evaluate(formula, variables).value(); };
  std::string text;
  for (std::size_t at = 0; at < launches.steps.size();) {
    const okl::Step& step = launches.steps[at++];
    if (step.kind == okl::Step::Kind::assign) variables[step.target] = value(step.value);
    if (step.kind == okl::Step::Kind::jump_unless && !value(step.value).is_true()) at = step.target;
    if (step.kind != okl::Step::Kind::launch) continue;
    const okl::Nest& nest = launches.nests[step.target];
    std::int64_t blocks = 1;
    for (const okl::Formula count : nest.counts) blocks *= value(count).integer;
    text += fmt::format("launch({}, {{{}, {}, {}}}, descending, [&] {{ {}({}, in, out", blocks,
                        value(nest.block[0]).integer, value(nest.block[1]).integer, value(nest.block[2]).integer,
                        translation.function_names(kernel)[step.target], n);
    for (const okl::Nest::Extra& extra : nest.extras) text += fmt::format(", {}", value(extra.value).integer);
    text += "); });\n";
  }
  return text;
}

}  // namespace

std::vector<int> run_in_thread_model(const okl::Translation& translation, const std::string& kernel,
                                     const std::vector<int>& in, bool descending) {
  const std::size_t at = translation.find(kernel);
  const std::string text = fmt::format("{}{}{}{}\nvoid run(bool descending, const int* in, int* out) {{\n{}}}",
                                       detail::prelude::native_std, detail::prelude::okl, model, translation.text(at),
                                       launches_of(translation, at, static_cast<int>(in.size())));
  const Device cpu("cpu");
  auto out = zeros<int>({in.size()}, cpu);
  // The prelude has its own int64_t.
  const BuildOptions options{.defines = {{"_BITS_STDINT_INTN_H", "1"}}, .flags = {"-O0"}};
  Program::from_source(text, options, cpu).kernel<bool, const int*, int*>("run")(descending, array(in, cpu), out);
  return out.to_vector();
}

}  // namespace rill::test
