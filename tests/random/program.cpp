#include "random/program.hpp"

#include <ostream>

#include "random/operations.hpp"

namespace rill::test {
namespace {

/// In NumPy's notation: `a2[0:9:2, 3]`.
std::ostream& operator<<(std::ostream& out, const Region& region) {
  out << 'a' << region.slot;
  const char* separator = "[";
  for (const Cut& cut : region.cuts) {
    out << separator << cut.low;
    if (!cut.selected) out << ':' << cut.high();
    if (cut.step != 1) out << ':' << cut.step;
    separator = ", ";
  }
  return out << ']';
}

}  // namespace

Region Region::all_of(int slot, const Shape& shape) {
  Region region{.slot = slot};
  for (const std::int64_t extent : shape) region.cuts.push_back({.count = extent});
  return region;
}

Shape Region::shape() const {
  std::vector<std::int64_t> extents;
  for (const Cut& cut : cuts) {
    if (!cut.selected) extents.push_back(cut.count);
  }
  return Shape(extents);
}

std::ostream& operator<<(std::ostream& out, const Step& step) {
  out << step.operation->name << '(' << step.target;
  for (const Region& input : step.inputs) out << ", " << input;
  out << ", " << step.scalar;
  if (step.drift != 0) out << " + " << step.drift << " * pass";
  return out << ')';
}

std::ostream& operator<<(std::ostream& out, const Program& program) {
  for (std::size_t slot = 0; slot < program.slots.size(); ++slot) {
    out << 'a' << slot << ": " << program.slots[slot] << '\n';
  }
  for (std::size_t number = 0; number < program.blocks.size(); ++number) {
    const Block& block = program.blocks[number];
    out << "block " << number << ", " << block.passes << " passes"
        << (block.on_another_thread ? " on another thread\n" : "\n");
    for (const Step& step : block.steps) out << "  " << step << '\n';
  }
  return out;
}

}  // namespace rill::test
