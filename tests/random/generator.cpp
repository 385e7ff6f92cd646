#include "random/generator.hpp"

#include <algorithm>
#include <initializer_list>
#include <random>

#include "random/operations.hpp"

namespace rill::test {
namespace {

using Role = Operation::Role;

/// Slots come in families of one shape.
constexpr int family_size = 3;

class Generator {
 public:
  Generator(std::uint64_t seed, Recipe recipe) : engine_(seed), recipe_(recipe), program_{.seed = seed} {}

  Program generate() {
    for (int family = 0; family < 2; ++family) {
      program_.slots.insert(program_.slots.end(), family_size, draw_shape(recipe_.large && family == 0));
    }
    if (recipe_.fusable) draw_favourites();
    for (int section = 0; section < (recipe_.large || recipe_.fusable ? 1 : 3); ++section) {
      add_straight_block(between(5, 40));
      if (recipe_.loops) add_loop();
    }
    return program_;
  }

 private:
  // The standard distributions differ between libraries.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }
  bool one_in(int n) { return between(1, n) == 1; }
  int any_slot() { return static_cast<int>(between(0, std::ssize(program_.slots) - 1)); }
  int sibling_of(int slot) { return slot - slot % family_size + static_cast<int>(between(0, family_size - 1)); }

  Shape draw_shape(bool large) {
    const std::int64_t rank = between(1, 3);
    constexpr std::int64_t largest_small[] = {70, 12, 6};
    constexpr std::int64_t smallest_large[] = {140'000, 375, 52};
    std::vector<std::int64_t> extents(rank);
    for (std::int64_t& extent : extents) {
      extent = large ? smallest_large[rank - 1] + between(0, 4) : between(2, largest_small[rank - 1]);
    }
    return Shape(extents);
  }

  const Operation* draw_operation(std::initializer_list<Role> roles) {
    std::vector<const Operation*> tickets;
    for (const auto table : {device_operations(), host_operations(), maths_operations()}) {
      for (const Operation& operation : table) {
        if (operation.role == Role::failure && !recipe_.failures) continue;
        if (std::ranges::count(roles, operation.role) != 0) tickets.insert(tickets.end(), operation.weight, &operation);
      }
    }
    return tickets[between(0, std::ssize(tickets) - 1)];
  }

  Cut draw_cut(std::int64_t count, std::int64_t extent) {
    Cut cut{.count = count};
    if (count > 1 && one_in(2)) cut.step = between(1, std::min<std::int64_t>(4, (extent - 1) / (count - 1)));
    const std::int64_t room = extent - cut.high();
    cut.low = one_in(2) ? between(0, room) : between(0, 1) * room;  // The two ends make halves that just meet.
    return cut;
  }

  std::int64_t draw_count(std::int64_t extent) {
    if (one_in(40)) return 0;
    if (one_in(3)) return extent / 2;
    return one_in(2) ? extent - between(0, 1) : between(1, extent);
  }

  Region draw_target(int slot, int max_rank) {
    const Shape& shape = program_.slots[slot];
    Region region = Region::all_of(slot, shape);
    if (shape.rank() <= max_rank && one_in(3)) return region;
    for (Cut& cut : region.cuts) cut = draw_cut(draw_count(cut.count), cut.count);
    while (region.shape().rank() > max_rank || (region.shape().rank() > 1 && one_in(6))) {
      const int axis = static_cast<int>(between(0, shape.rank() - 1));
      region.cuts[axis] = {.low = between(0, shape[axis] - 1), .selected = true};
    }
    return region;
  }

  /// A region of the shape wanted, in `slot` if it fits there and else in another. Some slot must have room.
  Region draw_region(const Shape& wanted, int slot) {
    for (;; slot = any_slot()) {
      const Shape& shape = program_.slots[slot];
      Region region{.slot = slot};
      int placed = 0;
      for (int axis = 0; axis < shape.rank(); ++axis) {
        const bool has_spare_axis = shape.rank() - axis > wanted.rank() - placed;
        if (placed < wanted.rank() && wanted[placed] <= shape[axis] && !(has_spare_axis && one_in(2))) {
          region.cuts.push_back(draw_cut(wanted[placed++], shape[axis]));
        } else {
          region.cuts.push_back({.low = between(0, shape[axis] - 1), .selected = true});
        }
      }
      if (placed == wanted.rank()) return region;
    }
  }

  void draw_favourites() {
    const Shape shape = draw_target(0, 3).shape();
    for (int i = 0; i < 5; ++i) favourites_.push_back(draw_region(shape, sibling_of(0)));
  }

  bool prefers_favourite() { return recipe_.fusable && !one_in(5); }
  const Region& any_favourite() { return favourites_[between(0, std::ssize(favourites_) - 1)]; }

  Region draw_input(const Step& step, int slot) {
    if (step.operation->inputs == Operation::Inputs::sibling) {
      return Region::all_of(sibling_of(step.target.slot), program_.slots[step.target.slot]);
    }
    Shape shape = step.target.shape();
    if (step.operation->inputs == Operation::Inputs::broadcast && one_in(6)) {
      shape[static_cast<int>(between(0, shape.rank() - 1))] = 1;
    }
    return prefers_favourite() && shape == favourites_.front().shape() ? any_favourite() : draw_region(shape, slot);
  }

  Step draw_step(std::initializer_list<Role> roles) {
    Step step{.operation = draw_operation(roles)};
    step.target = draw_target(any_slot(), step.operation->max_rank);
    if (prefers_favourite() && favourites_.front().shape().rank() <= step.operation->max_rank) {
      step.target = any_favourite();
    }
    for (int i = 0; i < step.operation->input_count; ++i) step.inputs.push_back(draw_input(step, any_slot()));
    step.scalar = static_cast<Word>(between(0, 999));
    return step;
  }

  void add_straight_block(std::int64_t length) {
    Block block{.on_another_thread = one_in(5)};
    while (std::ssize(block.steps) < length) {
      block.steps.push_back(draw_step({Role::device, Role::host, Role::wait, Role::failure}));
    }
    program_.blocks.push_back(block);
  }

  /// Changes one thing that a Plan may have assumed, and keeps the operation.
  void disturb(Step& step) {
    const auto move_inputs = [&](bool to_other_slots) {
      for (Region& input : step.inputs) input = draw_input(step, to_other_slots ? any_slot() : input.slot);
    };
    switch (between(0, 5)) {
      case 0:
        step.scalar += 1;
        return;
      case 1:  // Other offsets and strides, and so other alignments and overlaps.
        if (step.operation->inputs == Operation::Inputs::sibling) return;
        step.target = draw_region(step.target.shape(), step.target.slot);
        return;
      case 2:
        return move_inputs(false);
      case 3:  // Other addresses and aliases.
        step.target.slot = sibling_of(step.target.slot);
        return;
      case 4:
        return move_inputs(true);
      default:  // Other sizes.
        step.target = draw_target(step.target.slot, step.target.shape().rank());
        return move_inputs(false);
    }
  }

  void add_loop() {
    Block loop{.passes = 4, .is_to_be_baked = true};
    const std::int64_t length = between(3, 10);
    const bool involves_host = one_in(4);
    while (std::ssize(loop.steps) < length) {
      loop.steps.push_back(involves_host && one_in(4) ? draw_step({Role::host}) : draw_step({Role::device}));
      loop.steps.back().drift = one_in(3) ? 1 : 0;
    }
    // With no wait inside, only the number of Ops cuts windows.
    const bool waits = recipe_.large || !one_in(5);
    if (waits) loop.steps.push_back(draw_step({Role::wait}));
    if (!waits) loop.passes = static_cast<int>(1000 / length);
    program_.blocks.push_back(loop);

    loop.is_to_be_baked = false;
    for (int round = 0; round < (waits && !recipe_.large ? 5 : 2); ++round) {
      Block variant = loop;
      variant.passes = static_cast<int>(waits ? between(1, 3) : loop.passes / 3);
      if (one_in(4)) {
        add_straight_block(2);  // Residency, marks and gates change behind the loop's back.
      } else {
        for (std::int64_t i = between(1, 2); i > 0; --i) disturb(variant.steps[between(0, length - 1)]);
      }
      program_.blocks.push_back(variant);
    }
  }

  std::mt19937_64 engine_;
  Recipe recipe_;
  Program program_;
  std::vector<Region> favourites_;
};

}  // namespace

Program generate(std::uint64_t seed, Recipe recipe) { return Generator(seed, recipe).generate(); }

}  // namespace rill::test
