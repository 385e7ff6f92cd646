#include <algorithm>
#include <unordered_map>

#include "plan/lowering.hpp"

namespace rill::detail {
namespace {

/// An index kernel's or a transfer's arguments are already in their final form. Returns where they start.
std::uint16_t pass_through(LaunchBuilder& launch, const Op& op) {
  const std::uint16_t base = launch.offset();
  launch.move(op.first_byte, op.size_bytes);
  for (Access access : launch.batch().accesses_of(op)) {
    if (access.offset >= op.size_bytes) continue;
    access.offset += base;
    launch.access(access);
  }
  return base;
}

void add_order_only_accesses(LaunchBuilder& launch) {
  for (const std::uint32_t op : launch.ops()) {
    for (const Access& access : launch.batch().accesses_of(launch.batch().ops[op])) {
      if (access.offset == Access::no_pointer) launch.access(access);
    }
  }
}

KernelSpec lower_native(LaunchBuilder& launch, const Op& op) {
  pass_through(launch, op);
  return {.steps = {op.function}};
}

KernelSpec lower_index_kernel(LaunchBuilder& launch, const Op& op, bool gpu) {
  using From = KernelSpec::Input::From;
  KernelSpec spec;
  spec.steps = {op.function};
  spec.form = {.contract = true, .unit_strides = op.traits.unit_strides, .wide = op.traits.wide};
  if (op.function->reduces()) {
    launch.constant(std::int64_t{0});
    walk_reduction(launch, spec, op, gpu);
  }
  const std::uint16_t base = pass_through(launch, op);
  spec.shapes = {
      {static_cast<std::uint16_t>(base + sizeof(std::int64_t)), static_cast<std::uint16_t>(op.function->index_rank)}};
  for (const Function::Slot& parameter : op.function->parameters) {
    const bool on_device = parameter.views.empty() &&
                           std::ranges::any_of(launch.batch().accesses_of(op),
                                               [&](const Access& access) { return access.offset == parameter.offset; });
    spec.inputs.push_back(
        {on_device ? From::pointer : From::bytes, static_cast<std::uint16_t>(base + parameter.offset)});
  }
  return spec;
}

}  // namespace

std::byte* LaunchBuilder::extend(std::uint32_t size_bytes) {
  launch_.size_bytes += size_bytes;
  plan_.arguments.resize(plan_.arguments.size() + size_bytes);
  return plan_.arguments.data() + plan_.arguments.size() - size_bytes;
}

void LaunchBuilder::move(std::uint32_t from, std::uint32_t size_bytes) {
  const auto to = static_cast<std::uint32_t>(plan_.arguments.size());
  extend(size_bytes);
  if (!plan_.moves.empty()) {
    Move& last = plan_.moves.back();
    if (last.from + last.size_bytes == from && last.to + last.size_bytes == to) {
      last.size_bytes += size_bytes;
      return;
    }
  }
  plan_.moves.push_back({from, to, size_bytes});
}

Plan lower(const Batch& batch, Groups groups, const PlanOptions& options) {
  Plan plan;
  plan.ops = std::move(groups.ops);
  plan.launches.reserve(groups.ends.size());
  plan.accesses.reserve(batch.accesses.size());
  plan.arguments.reserve(batch.arguments.size());

  std::vector<std::uint32_t> reads_left(batch.dead.size());
  for (const Access& access : batch.accesses) reads_left[access.slot] += access.reads() ? 1 : 0;
  std::vector<bool> read_later(batch.dead.size());
  std::unordered_map<KernelSpec, std::uint32_t, KernelSpec::Hash> kernels;

  std::uint32_t begin = 0;
  for (const std::uint32_t end : groups.ends) {
    const Op& first = batch.ops[plan.ops[begin]];
    plan.launches.push_back({.kernel = Launch::no_kernel,
                             .first_byte = static_cast<std::uint32_t>(plan.arguments.size()),
                             .first_access = static_cast<std::uint32_t>(plan.accesses.size()),
                             .first_op = begin,
                             .op_count = end - begin,
                             .kind = first.traits.kind,
                             .heavy = first.traits.heavy,
                             .lane = options.lanes > 1 ? first.traits.lane : std::uint8_t{0}});
    begin = end;
    LaunchBuilder launch(plan, batch);
    for (const std::uint32_t op : launch.ops()) {
      for (const Access& access : batch.accesses_of(batch.ops[op])) {
        reads_left[access.slot] -= access.reads() ? 1 : 0;
        read_later[access.slot] = batch.dead[access.slot] == 0 || reads_left[access.slot] > 0;
      }
    }

    add_order_only_accesses(launch);
    if (is_transfer(first.traits.kind)) {
      pass_through(launch, first);
      continue;
    }
    KernelSpec spec = first.traits.kind == OpKind::native ? lower_native(launch, first)
                      : first.traits.kind == OpKind::map  ? lower_maps(launch, read_later, options.vector_bytes)
                                                          : lower_index_kernel(launch, first, options.vector_bytes > 0);
    spec.form.size_bytes = launch.offset();
    const auto [known, added] = kernels.try_emplace(spec, kernels.size());
    if (added) plan.kernels.push_back(std::move(spec));
    plan.launches.back().kernel = known->second;
  }
  return plan;
}

}  // namespace rill::detail
