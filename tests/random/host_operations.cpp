// Steps that involve the host: transfers, host functions, outside events and waits.

#include <rill/host.hpp>

#include "random/box.hpp"
#include "random/machine.hpp"
#include "random/operations.hpp"
#include "support/checks.hpp"
#include "support/settings.hpp"

namespace rill::test {
namespace {

template <class T, int Rank>
Box box_of(const View<T, Rank>& view) {
  Box box;
  for (int axis = 0; axis < Rank; ++axis) box.append_axis(view.extent(axis), view.stride(axis));
  return box;
}

template <class T, int Rank>
Values gather(const View<T, Rank>& view) {
  Values values(view.size());
  box_of(view).for_each_offset([to = values.data(), from = view.data()](std::int64_t i) mutable { *to++ = from[i]; });
  return values;
}

template <int Rank>
void scatter(const View<Word, Rank>& view, const Values& values) {
  box_of(view).for_each_offset([to = view.data(), from = values.data()](std::int64_t i) mutable { to[i] = *from++; });
}

/// Half of all host functions are concurrent.
template <class Function, class... Argument>
auto post(const Step& step, Function function, Argument&&... arguments) {
  return step.scalar % 2 == 0 ? on_host(function, arguments...) : on_host(concurrent(function), arguments...);
}

Values pattern_for(const Step& step) { return pattern(step.target.shape().size(), step.scalar); }

void model_pattern(Machine& machine, const Step& step, Write write) {
  const Values values = pattern_for(step);
  machine.model_elementwise(step, write, [&](Operands in) { return values[in.index]; });
}

void run_upload(Machine& machine, const Step& step) {
  machine.slice(step.target).copy_from(pattern_for(step));
  model_pattern(machine, step, Write::overwrite);
}

void run_round_trip(Machine& machine, const Step& step) {
  const Device elsewhere(machine.device().kind() == "cpu" ? "sim" : "cpu");
  machine.slice(step.target) = machine.slice(step.inputs[0]).to(elsewhere);
  machine.model_elementwise(step, Write::overwrite, [](Operands in) { return in.x; });
}

void run_host_read(Machine& machine, const Step& step) {
  with_rank(step.target, [&]<int Rank>() {
    const auto read = [](View<const Word, Rank> view) { return gather(view); };
    machine.check_later(machine.expected(step.target), post(step, read, machine.slice(step.target)));
  });
}

void post_update(Machine& machine, const Step& step, bool fails) {
  with_rank(step.target, [&]<int Rank>() {
    const auto update = [fails](View<Word, Rank> out, View<const Word, Rank> in) {
      Values values = gather(out);
      const Values input = gather(in);
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = 9 * values[i] + input[i];
      scatter(out, values);
      if (fails) throw Mishap("a host function fails on purpose");
    };
    machine.keep(post(step, update, machine.slice(step.target), machine.separate_input(step)));
  });
}

void run_host_update(Machine& machine, const Step& step) {
  post_update(machine, step, false);
  machine.model_elementwise(step, Write::update, [](Operands in) { return 9 * in.old + in.x; });
}

void run_host_failure(Machine& machine, const Step& step) {
  post_update(machine, step, true);
  machine.model(step.target.slot).write(step.target, {pattern_for(step), Health::marked});
}

/// The elements arrive when the gate opens, some steps later.
void run_receive(Machine& machine, const Step& step) {
  with_rank(step.target, [&]<int Rank>() {
    const auto arrive = [values = pattern_for(step)](const OutView<Word, Rank>& view) { scatter<Rank>(view, values); };
    machine.keep(machine.gate().hold<OutView<Word, Rank>>(machine.slice(step.target), arrive));
  });
  model_pattern(machine, step, Write::overwrite);
  if (is_sequential()) machine.open_gate();  // The next call that depends on it would wait.
}

void run_open_gate(Machine& machine, const Step& /*step*/) { machine.open_gate(); }

void run_flush(Machine& /*machine*/, const Step& /*step*/) { flush(); }

void run_sync(Machine& machine, const Step& /*step*/) { machine.sync(); }

void run_read(Machine& machine, const Step& step) {
  machine.open_gate();
  machine.check(machine.expected(step.target), [&] { return machine.slice(step.target).to_vector(); });
}

void run_scoped_write(Machine& machine, const Step& step) {
  machine.open_gate();
  const bool written = machine.check(machine.expected(step.target), [&] {
    Values old;
    with_rank(step.target, [&]<int Rank>() {
      const auto view = machine.slice(step.target).host_write<Rank>();
      old = gather(view);
      scatter(view, pattern_for(step));
    });
    return old;
  });
  if (written) model_pattern(machine, step, Write::update);
}

using enum Operation::Role;

constexpr Operation host_table[] = {
    {"upload", run_upload, host, 4},
    {"round_trip", run_round_trip, host, 2, 1, Operation::Inputs::broadcast},
    {"host_read", run_host_read, host, 4},
    {"host_update", run_host_update, host, 4, 1},
    {"host_failure", run_host_failure, failure, 2, 1},
    {"receive", run_receive, host, 3},
    {"open_gate", run_open_gate, host, 1},
    {"flush", run_flush, host, 4},
    {"sync", run_sync, wait, 1},
    {"read", run_read, wait, 4},
    {"scoped_write", run_scoped_write, wait, 1},
};

}  // namespace

std::span<const Operation> host_operations() { return host_table; }

}  // namespace rill::test
