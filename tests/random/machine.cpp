#include "random/machine.hpp"

#include <fmt/format.h>

#include <optional>
#include <rill/sim.hpp>
#include <stdexcept>
#include <utility>

#include "random/operations.hpp"
#include "support/checks.hpp"
#include "support/memory_limit.hpp"
#include "support/settings.hpp"
#include "support/threads.hpp"

namespace rill::test {

Values pattern(std::int64_t count, Word salt) {
  Values values(count);
  Word next = salt * 2654435761U;
  for (Word& value : values) value = next += 40503;
  return values;
}

void Machine::run(const Program& program) {
  first_shapes_ = program.slots;
  if (program.seed % 3 == 0)
    streams_ = device_.streams(std::to_string(program.seed), 3, static_cast<Priority>(program.seed / 3 % 3));
  for (const Shape& shape : program.slots) {
    Values values = pattern(shape.size(), arrays_.size());
    arrays_.push_back(rill::array(values, shape, device_));
    models_.emplace_back(shape, Contents{std::move(values)});
  }
  std::string pending_place;
  std::optional<MemoryLimit> limit;
  try {
    for (block_ = 0; block_ < program.blocks.size(); ++block_) {
      const Block& block = program.blocks[block_];
      if (options_.room > 0) {
        const std::int64_t largest =
            std::ranges::max_element(arrays_, {}, [](const auto& one) { return one.size(); })->size();
        limit.emplace(device_,
                      static_cast<std::uint64_t>(options_.room * static_cast<double>(sizeof(Word) * largest + 256)));
      }
      block.on_another_thread ? on_threads(1, [&](int) { run(block); }) : run(block);
    }
    pass_ = 0;
    check_arrays();
    for (const PendingCheck& pending : pending_) {
      pending_place = pending.place;
      check(pending.expected, [&] { return pending.future.get(); });
    }
    pending_place.clear();
    sync();

    // Whatever went wrong on purpose, overwriting an array must make it whole again.
    limit.reset();
    if (std::exchange(options_.starved, false)) fail_allocations(0);
    for (std::size_t slot = 0; slot < arrays_.size(); ++slot) {
      arrays_[slot].fill(1);
      models_[slot] = {arrays_[slot].shape(), {Values(arrays_[slot].size(), 1)}};
    }
    check_arrays();
  } catch (const std::exception& error) {
    open_gate();
    if (options_.starved) fail_allocations(0);
    throw std::runtime_error((pending_place.empty() ? place() : pending_place) + ": " + error.what());
  }
}

void Machine::run(const Block& block) {
  constexpr int most_passes_while_baking = 50;
  const auto replayed = [&] { return device_.statistics().replayed_ops; };
  const bool awaits_bake = block.is_to_be_baked && device_.kind() == "cuda" && !is_sequential();
  const std::uint64_t replayed_before = awaits_bake ? replayed() : 0;
  const auto is_baking = [&] {
    return awaits_bake && pass_ < most_passes_while_baking && replayed() == replayed_before;
  };
  for (pass_ = 0; pass_ < block.passes || is_baking(); ++pass_) {
    for (step_ = 0; step_ < block.steps.size(); ++step_) {
      Step step = block.steps[step_];
      step.scalar += step.drift * pass_;
      run(step);
    }
  }
}

void Machine::run(const Step& step) {
  if (options_.starved && (step.scalar + pass_) % 5 == 0) {
    fail_allocations(1 + step.scalar % 7, step.scalar % 3);
  }
  try {
    if (streams_.empty() || step.scalar % 4 == 0) return step.operation->run(*this, step);
    // Streams only add order, so the model need not know of them.
    const Stream& stream = streams_[step.scalar / 4 % streams_.size()];
    if (step.scalar % 4 == 1) stream.wait(streams_[step_ % streams_.size()]);
    stream.run([&] { step.operation->run(*this, step); });
  } catch (const OutOfMemory&) {
    if (!options_.starved) throw;
  }
}

void Machine::fail_allocations(std::uint64_t count, std::uint64_t after) {
  if (device_.kind() == "sim") sim::fail_allocations(device_, count, after);
}

void Machine::check_arrays() {
  open_gate();
  for (step_ = 0; step_ < arrays_.size(); ++step_) {
    const Region all = Region::all_of(static_cast<int>(step_), models_[step_].shape());
    check(expected(all), [&] { return arrays_[step_].to_vector(); });
  }
}

std::string Machine::place() const { return fmt::format("block {}, pass {}, step {}", block_, pass_, step_); }

Slice<Word> Machine::slice(const Region& region) {
  std::vector<Slice<Word>> cuts{arrays_[region.slot]};
  for (int axis = static_cast<int>(region.cuts.size()) - 1; axis >= 0; --axis) {
    const Cut& cut = region.cuts[axis];
    if (cut.selected) {
      cuts.push_back(cuts.back().select(axis, cut.low));
    } else if (cut.count != cuts.back().extent(axis)) {  // Uncut arrays take a faster path.
      cuts.push_back(cuts.back().slice_axis(axis, cut.low, cut.high(), cut.step));
    }
  }
  return cuts.back();
}

Slice<const Word> Machine::separate_input(const Step& step) {
  const Region& input = step.inputs.front();
  if (input.slot != step.target.slot || !models_[input.slot].overlap(input, step.target)) return slice(input);
  return Array<Word>(slice(input));
}

Contents Machine::expected_input(const Step& step, std::size_t number) const {
  if (number >= step.inputs.size()) return {};
  return models_[step.inputs[number].slot].read(step.inputs[number], step.target.shape());
}

bool Machine::check(const Contents& expected, const std::function<Values()>& read) {
  Values found;
  try {
    found = read();
  } catch (const Mishap&) {
    if (expected.health != Health::clean || options_.starved) return false;
    throw std::runtime_error("a read throws a failure that should not mark these elements");
  } catch (const OutOfMemory&) {
    if (options_.starved) return false;
    throw;
  }
  if (expected.health == Health::marked) throw std::runtime_error("a read of marked elements throws nothing");
  if (found.size() != expected.values.size()) throw std::runtime_error("a read gives the wrong number of elements");
  if (found == expected.values) return true;
  const auto [is, should_be] = std::ranges::mismatch(found, expected.values);
  throw std::runtime_error(
      fmt::format("element {} of {} is {:#x}, not {:#x}", is - found.begin(), found.size(), *is, *should_be));
}

void Machine::check_later(Contents expected, Future<Values> future) {
  pending_.push_back({std::move(expected), std::move(future), place()});
}

void Machine::sync() {
  open_gate();
  for (;;) {
    try {
      return rill::sync();
    } catch (const Mishap&) {
      continue;
    } catch (const OutOfMemory&) {
      if (!options_.starved) throw;
    }
  }
}

}  // namespace rill::test
