// Steps of array maths. Each makes temporaries, and changes its target only in its last call.

#include <rill/indexing.hpp>
#include <rill/kernel.hpp>
#include <rill/reductions.hpp>
#include <rill/sequences.hpp>

#include "random/machine.hpp"
#include "random/operations.hpp"

namespace rill::test {
namespace {

RILL_KERNEL(absorb, (std::int64_t i, rill::View<std::uint32_t> out, rill::View<const std::uint32_t> in),
            { out[i] = 3 * out[i] + in[i]; });

/// A step's operands on the device.
struct Slices {
  Slices(Machine& machine, const Step& step)
      : target(machine.slice(step.target)),
        x(machine.slice(step.inputs.front())),
        y(machine.slice(step.inputs.back())) {}

  Slice<Word> target;
  Slice<const Word> x;
  Slice<const Word> y;
};

/// The lines along one axis of a shape, by row-major place.
struct Lines {
  Lines(const Shape& shape, int axis) : length(shape[axis]) {
    for (int later = axis + 1; later < shape.rank(); ++later) stride *= shape[later];
  }

  std::int64_t position(std::int64_t place) const { return place / stride % length; }
  /// The place at another position of the same line.
  std::int64_t moved(std::int64_t place, std::int64_t to) const { return place + (to - position(place)) * stride; }

  Values running_sums(Values values) const {
    for (std::int64_t place = 0; place < std::ssize(values); ++place) {
      if (position(place) > 0) values[place] += values[place - stride];
    }
    return values;
  }

  std::int64_t length;
  std::int64_t stride = 1;
};

/// The same in every pass, so that a loop repeats.
int axis_of(const Step& step) { return static_cast<int>(step.target.cuts.front().low % step.target.shape().rank()); }

Values values_of(Machine& machine, const Step& step, std::size_t input) {
  return machine.expected_input(step, input).values;
}

void run_expression(Machine& machine, const Step& step) {
  Slices s(machine, step);
  s.target = s.x * step.scalar + s.y;
  machine.model_elementwise(step, Write::overwrite, [&](Operands in) { return in.x * step.scalar + in.y; });
}

/// The temporary is read twice, and some divisors are 0.
void run_compound(Machine& machine, const Step& step) {
  Slices s(machine, step);
  const auto scaled = s.x * step.scalar;
  s.target += where(scaled > 999, scaled / (scaled % 5), step.scalar);
  machine.model_elementwise(step, Write::update, [&](Operands in) {
    const Word value = in.x * step.scalar;
    return in.old + (value <= 999 ? step.scalar : value % 5 == 0 ? 0 : value / (value % 5));
  });
}

/// The result takes the place of an array, which may be its own operand.
void run_rebind(Machine& machine, const Step& step) {
  const int from = step.inputs[0].slot;
  const Shape shape = machine.model(from).shape();
  auto result = machine.array(from) * step.scalar + arange<Word>(shape.size(), machine.device()).reshape(shape);
  swap(machine.array(step.target.slot), result);
  Contents contents = machine.expected(Region::all_of(from, shape));
  for (Word place = 0; Word& value : contents.values) value = value * step.scalar + place++;
  machine.model(step.target.slot) = {shape, contents};
}

/// Takes the input's elements in column-major order.
void run_transpose(Machine& machine, const Step& step) {
  Slices s(machine, step);
  s.target += (s.x * step.scalar).reshape(s.target.transpose().shape()).transpose();
  const Values x = values_of(machine, step, 0);
  const Shape shape = s.target.shape();
  machine.model_elementwise(step, Write::update, [&](Operands in) {
    std::int64_t place = 0;
    for (int axis = shape.rank() - 1; axis >= 0; in.index /= shape[axis--]) {
      place = place * shape[axis] + in.index % shape[axis];
    }
    return in.old + x[place] * step.scalar;
  });
}

void run_sum(Machine& machine, const Step& step) {
  Slices s(machine, step);
  s.target += cast<Word>(sum(s.x * step.scalar));
  Word total = 0;
  for (const Word value : values_of(machine, step, 0)) total += value * step.scalar;
  machine.model_elementwise(step, Write::update, [&](Operands in) { return in.old + total; });
}

void run_sum_along(Machine& machine, const Step& step) {
  Slices s(machine, step);
  const int axis = axis_of(step);
  Shape kept = s.target.shape();
  const Lines lines(kept, axis);
  kept[axis] = 1;
  s.target += cast<Word>(sum(s.x, axis)).reshape(kept);
  const Values sums = lines.running_sums(values_of(machine, step, 0));
  machine.model_elementwise(step, Write::update,
                            [&](Operands in) { return in.old + sums[lines.moved(in.index, lines.length - 1)]; });
}

void run_cumsum(Machine& machine, const Step& step) {
  Slices s(machine, step);
  s.target = cast<Word>(cumsum(s.x, axis_of(step)));
  const Values sums = Lines(s.target.shape(), axis_of(step)).running_sums(values_of(machine, step, 0));
  machine.model_elementwise(step, Write::overwrite, [&](Operands in) { return sums[in.index]; });
}

/// One index of a row for each row, from the first elements of the second input.
Array<Word> row_indices(const Slices& s) { return s.y.flatten().slice(0, s.y.extent(0)) % s.y.extent(0); }

/// For each place, the same place in the row that row_indices() names for its own.
std::vector<std::int64_t> indexed_places(Machine& machine, const Step& step) {
  const Lines rows(step.target.shape(), 0);
  const Values y = values_of(machine, step, 1);
  std::vector<std::int64_t> places(y.size());
  for (std::int64_t place = 0; place < std::ssize(y); ++place) {
    places[place] = rows.moved(place, y[rows.position(place)] % rows.length);
  }
  return places;
}

void run_gather(Machine& machine, const Step& step) {
  Slices s(machine, step);
  if (s.target.empty()) return;
  s.target = gather(s.x, row_indices(s));
  const Values x = values_of(machine, step, 0);
  const auto places = indexed_places(machine, step);
  machine.model_elementwise(step, Write::overwrite, [&](Operands in) { return x[places[in.index]]; });
}

void run_scatter_add(Machine& machine, const Step& step) {
  Slices s(machine, step);
  if (s.target.empty()) return;
  scatter_add(s.target, row_indices(s), s.x);
  const Values x = values_of(machine, step, 0);
  Values added(x.size());
  for (std::size_t from = 0; const std::int64_t to : indexed_places(machine, step)) added[to] += x[from++];
  machine.model_elementwise(step, Write::update, [&](Operands in) { return in.old + added[in.index]; });
}

constexpr Word threshold = 1U << 31;

Contents selected(Machine& machine, const Step& step) {
  Contents contents = machine.expected_input(step, 0);
  std::erase_if(contents.values, [](Word value) { return value <= threshold; });
  return contents;
}

void run_select(Machine& machine, const Step& step) {
  const Slices s(machine, step);
  machine.open_gate();
  machine.check(selected(machine, step), [&] { return select(s.x, s.x > threshold).to_vector(); });
}

void run_select_into(Machine& machine, const Step& step) {
  Slices s(machine, step);
  auto chosen = empty<Word>(s.x.shape(), machine.device());
  absorb(Range{chosen.size()}.first(select_into(chosen, s.x, s.x > threshold)), s.target, chosen);
  const Values values = selected(machine, step).values;
  machine.model_elementwise(step, Write::update, [&](Operands in) {
    return in.index < values.size() ? 3 * in.old + values[in.index] : in.old;
  });
}

using enum Operation::Role;
using enum Operation::Inputs;

constexpr Operation maths_table[] = {
    {"expression", run_expression, device, 4, 2, broadcast},
    {"compound", run_compound, device, 2, 1, broadcast},
    {"rebind", run_rebind, device, 2, 1, sibling},
    {"transpose", run_transpose, device, 2, 1},
    {"sum", run_sum, device, 2, 1},
    {"sum_along", run_sum_along, device, 2, 1},
    {"cumsum", run_cumsum, device, 1, 1},
    {"select_into", run_select_into, device, 1, 1, same_shape, 1},
    {"gather", run_gather, host, 2, 2},  // The host checks new indices.
    {"scatter_add", run_scatter_add, host, 2, 2},
    {"select", run_select, wait, 1, 1},
};

}  // namespace

std::span<const Operation> maths_operations() { return maths_table; }

}  // namespace rill::test
