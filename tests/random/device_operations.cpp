// Steps that a graph can hold: fills, copies, kernels, and changes of which array a slot names.

#include <algorithm>
#include <rill/kernel.hpp>
#include <utility>

#include "random/machine.hpp"
#include "random/operations.hpp"

namespace rill::test {
namespace {

RILL_MAP(mix, (std::uint32_t& x, std::uint32_t y), { x = 31 * x + y; });
RILL_MAP(blend, (rill::Out<std::uint32_t> out, std::uint32_t x, std::uint32_t y, std::uint32_t salt),
         { out = 7 * x + (y ^ salt); });
RILL_KERNEL_TEMPLATE(mirror, (int Rank), (Rank),
                     (rill::Index<Rank> i, rill::View<std::uint32_t, Rank> out,
                      rill::View<const std::uint32_t, Rank> in, std::uint32_t salt),
                     {
                       rill::Index<Rank> opposite{};
                       for (int axis = 0; axis < Rank; ++axis) opposite[axis] = in.extent(axis) - 1 - i[axis];
                       out[i] = 3 * out[i] + in[opposite] + salt;
                     });
RILL_KERNEL(stripe, (std::int64_t i, rill::View<std::uint32_t> out, int parity, std::uint32_t salt),
            { out[2 * i + parity] = 5 * out[2 * i + parity] + salt; });

template <int Rank>
Range<Rank> range_of(const Shape& shape) {
  return [&]<int... Axis>(std::integer_sequence<int, Axis...>) {
    return Range<Rank>(shape[Axis]...);
  }(std::make_integer_sequence<int, Rank>{});
}

void run_fill(Machine& machine, const Step& step) {
  machine.slice(step.target) = step.scalar;
  machine.model_elementwise(step, Write::overwrite, [&](Operands) { return step.scalar; });
}

void run_copy(Machine& machine, const Step& step) {
  // A copy onto itself may be left out, so whether it spreads a mark is open.
  const Region& from = step.inputs[0];
  if (from.slot == step.target.slot && machine.expected(from).health != Health::clean) return;
  machine.slice(step.target) = machine.slice(from);
  machine.model_elementwise(step, Write::overwrite, [](Operands in) { return in.x; });
}

void run_mix(Machine& machine, const Step& step) {
  mix(machine.slice(step.target), machine.slice(step.inputs[0]));
  machine.model_elementwise(step, Write::update, [](Operands in) { return 31 * in.old + in.x; });
}

void run_mix_scalar(Machine& machine, const Step& step) {
  mix(machine.slice(step.target), step.scalar);
  machine.model_elementwise(step, Write::update, [&](Operands in) { return 31 * in.old + step.scalar; });
}

void run_mix_temporary(Machine& machine, const Step& step) {
  Array<Word> temporary = machine.slice(step.inputs[0]);
  mix(temporary, step.scalar);
  mix(machine.slice(step.target), temporary);
  machine.model_elementwise(step, Write::update, [&](Operands in) { return 31 * (in.old + in.x) + step.scalar; });
}

void run_blend(Machine& machine, const Step& step) {
  blend(machine.slice(step.target), machine.slice(step.inputs[0]), machine.slice(step.inputs[1]), step.scalar);
  machine.model_elementwise(step, Write::overwrite, [&](Operands in) { return 7 * in.x + (in.y ^ step.scalar); });
}

void run_mirror(Machine& machine, const Step& step) {
  with_rank(step.target, [&]<int Rank>() {
    mirror<Rank>(range_of<Rank>(step.target.shape()), machine.slice(step.target), machine.separate_input(step),
                 step.scalar);
  });
  const Values input = machine.expected(step.inputs[0]).values;
  machine.model_elementwise(step, Write::update,
                            [&](Operands in) { return 3 * in.old + input[input.size() - 1 - in.index] + step.scalar; });
}

void run_parts(Machine& machine, const Step& step) {
  const auto parts = machine.slice(step.target).parts<2>();
  for (const Word parity : {0, 1}) {
    stripe(Range{(parts[parity].size() + 1 - parity) / 2}, parts[parity], parity, step.scalar);
    machine.model_elementwise(step, Write::update,
                              [&](Operands in) { return in.index % 2 == parity ? 5 * in.old + step.scalar : in.old; });
  }
}

void run_swap(Machine& machine, const Step& step) {
  const int a = step.target.slot;
  const int b = step.inputs[0].slot;
  if (a == b) return;
  std::swap(machine.array(a), machine.array(b));
  std::swap(machine.model(a), machine.model(b));
}

/// Writes the elements or rebinds, as the shapes have it.
void run_assign(Machine& machine, const Step& step) {
  const int from = step.inputs[0].slot;
  if (from == step.target.slot) return;
  machine.array(step.target.slot) = machine.array(from);
  const Shape shape = machine.model(from).shape();
  machine.model(step.target.slot) = {shape, machine.expected(Region::all_of(from, shape))};
}

/// Drops the array with its work pending. One successor in four is larger, which changes its strides.
void run_replace(Machine& machine, const Step& step) {
  Shape shape = machine.first_shape(step.target.slot);
  if (step.scalar % 4 == 0) ++shape[shape.rank() - 1];
  auto successor = full<Word>(shape, step.scalar, machine.device());
  swap(machine.array(step.target.slot), successor);
  machine.model(step.target.slot) = {shape, {Values(shape.size(), step.scalar)}};
}

using enum Operation::Role;
using enum Operation::Inputs;

constexpr Operation device_table[] = {
    {"fill", run_fill, device, 3},
    {"copy", run_copy, device, 6, 1, broadcast},
    {"mix", run_mix, device, 10, 1, broadcast},
    {"mix_scalar", run_mix_scalar, device, 5},
    {"mix_temporary", run_mix_temporary, device, 4, 1, broadcast},
    {"blend", run_blend, device, 6, 2, broadcast},
    {"mirror", run_mirror, device, 7, 1},
    {.name = "parts", .run = run_parts, .role = device, .weight = 3, .max_rank = 1},
    {"swap", run_swap, device, 3, 1, sibling},
    {"assign", run_assign, device, 2, 1, sibling},
    {"replace", run_replace, device, 2},
};

}  // namespace

std::span<const Operation> device_operations() { return device_table; }

}  // namespace rill::test
