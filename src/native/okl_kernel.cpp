#include "native/okl_kernel.hpp"

#include "native/native_ops.hpp"
#include "native/signature.hpp"

namespace rill::detail {
namespace {

constexpr std::int64_t most_blocks = (std::int64_t{1} << 31) - 1;
constexpr std::int64_t most_host_steps = 10'000'000;

/// Leaves enough blocks to fill any GPU evenly.
void join_blocks(rill::Launch& shape, const NativeLimits& limits) {
  constexpr std::int64_t fewest_blocks = 2048;
  const std::int64_t most = std::min<std::int64_t>(okl::joined_threads, limits.sure_threads) / shape.block.x;
  shape.block.y = std::max<std::int64_t>(std::min({most, limits.block[1], shape.grid.x / fewest_blocks}), 1);
  shape.grid.x = divide_up(shape.grid.x, shape.block.y);
}

}  // namespace

OklKernel::OklKernel(const std::string& name, const okl::Launches& launches, std::size_t parameters,
                     const std::vector<NativeCode>& nests, std::optional<std::span<const std::uint64_t>> declared,
                     bool one_thread)
    : formulas_(launches.formulas),
      steps_(launches.steps),
      variables_(launches.variables),
      signature_(nests[0].signature.begin(), nests[0].signature.begin() + parameters) {
  if (declared) {
    define_native({.name = name, .signature = signature_}, *declared);
    signature_.assign(declared->begin(), declared->end());
  }
  for (std::size_t at = 0; at < nests.size(); ++at) {
    NativeCode code = nests[at];
    code.name = name;
    std::ranges::copy(signature_, code.signature.begin());
    if (code.limits.on_host) code.limits.grid[0] = most_blocks;
    const okl::Nest& nest = launches.nests[at];
    code.limits.one_thread = one_thread || nest.returns;
    Nest& kept = nests_.emplace_back(Nest{define_native(code, code.signature),
                                          nest.counts,
                                          nest.block,
                                          {},
                                          nest.has_exclusives,
                                          nest.may_join && !code.limits.on_host});
    kept.function.is_loop_free = nest.is_loop_free && !code.limits.on_host;
    for (const okl::Nest::Extra& extra : nest.extras) kept.extras.push_back(extra.value);
  }
}

void OklKernel::call(const NativeCall& call, const rill::Launch& launch, const Argument* arguments,
                     CallSite site) const {
  const Origin origin{name().c_str(), site};
  if (launch.grid.x * launch.grid.y * launch.grid.z * launch.block.x * launch.block.y * launch.block.z != 1 ||
      launch.shared_bytes != 0)
    fail<ShapeError>(origin, "a kernel in OKL takes its sizes from its loops; call it with no Launch");
  boost::container::small_vector<okl::Value, 32> variables(variables_);
  for (std::size_t at = 0; at < signature_.size(); ++at)
    variables[at] = okl::Value::load(signature_[at], arguments[at].value);
  const auto evaluate = [&](okl::Formula formula) {
    const auto value = formulas_.evaluate(formula, {variables.data(), variables.size()});
    if (!value)
      fail<ShapeError>(origin, "with these arguments, a loop's bound divides by 0 or its step is not positive");
    return *value;
  };

  NativeOps ops(call, launch, arguments, origin);
  const auto add = [&](const Nest& nest) {
    rill::Launch shape;
    for (const okl::Formula count : nest.counts) {
      if (shape.grid.x > 0 &&
          (__builtin_mul_overflow(shape.grid.x, evaluate(count).integer, &shape.grid.x) || shape.grid.x > most_blocks))
        fail<ShapeError>(origin, "the @outer loops have more than {} iterations", most_blocks);
    }
    if (shape.grid.x == 0) return;
    const bool on_host = nest.function.limits.on_host;
    const Dim3 block{evaluate(nest.block[0]).integer, evaluate(nest.block[1]).integer, evaluate(nest.block[2]).integer};
    const double threads = static_cast<double>(block.x) * static_cast<double>(block.y) * static_cast<double>(block.z);
    const bool is_fixed =
        std::ranges::all_of(nest.block, [&](okl::Formula one) { return formulas_.fixed(one).has_value(); });
    const int most_threads = nest.has_exclusives && !is_fixed ? okl::most_exclusive_threads : INT32_MAX;
    if (threads > most_threads)
      fail<ShapeError>(origin, "the @inner loops have {} iterations, but the most is {}", threads, most_threads);
    if (!on_host) shape.block = block;
    if (nest.may_join) join_blocks(shape, nest.function.limits);
    boost::container::small_vector<std::uint64_t, 8> extras;
    for (const okl::Formula extra : nest.extras) {
      const okl::Value value = evaluate(extra);
      extras.push_back(is_real(value.type) ? std::bit_cast<std::uint64_t>(value.real) : value.integer);
    }
    ops.add(nest.function, shape, {extras.data(), extras.size()});
  };

  std::int64_t taken = 0;
  for (std::size_t at = 0; at < steps_.size();) {
    const okl::Step& step = steps_[at++];
    if (++taken > most_host_steps)
      fail<ShapeError>(origin, "the code around the @outer loops has not ended after {} steps", most_host_steps);
    if (step.kind == okl::Step::Kind::assign) variables[step.target] = evaluate(step.value);
    if (step.kind == okl::Step::Kind::jump_unless && !evaluate(step.value).is_true()) at = step.target;
    if (step.kind == okl::Step::Kind::launch) add(nests_[step.target]);
  }
  ops.commit();
}

}  // namespace rill::detail
