// Turns maps over one domain into one kernel. Each distinct (buffer, region) becomes an operand, which the steps pass
// on in registers: it is loaded only if a step reads it before any writes it, and stored only if it can be read later.

#include <algorithm>
#include <bit>

#include "plan/lowering.hpp"

namespace rill::detail {
namespace {

using Layout = KernelSpec::Layout;

struct Operand {
  Access access;
  const Region* region;
  std::uint32_t element_bytes;
  bool loaded;
  bool stored;

  bool in_memory() const { return loaded || stored; }

  Layout layout() const {
    if (region->whole() || region->inner().stride == 1) return Layout::contiguous;
    return region->inner().stride == 0 ? Layout::uniform : Layout::strided;
  }

  /// Whether each aligned run of `width` indices lies in one row, and is one aligned access.
  bool packs(std::int64_t width) const {
    if (region->rank > 1 && region->inner().extent % width != 0) return false;
    if (layout() != Layout::contiguous) return layout() == Layout::uniform;
    for (int axis = 0; axis + 1 < region->rank; ++axis) {
      if (region->axes[axis].stride % width != 0) return false;
    }
    return std::has_single_bit(element_bytes) && region->offset % width == 0;
  }
};

class MapLowering {
 public:
  MapLowering(LaunchBuilder& launch, std::span<const std::uint32_t> ops, const std::vector<bool>& read_later)
      : launch_(launch),
        batch_(launch.batch()),
        ops_(ops),
        read_later_(read_later),
        count_(batch_.domain_of(batch_.ops[ops.front()])->count) {}

  KernelSpec run(int vector_bytes) {
    launch_.constant(std::array{count_, std::int64_t{0}});
    spec_.form.wide = needs_wide_indices(count_);
    spec_.shapes = {{0, 1}};
    shapes_ = {nullptr};
    for (const std::uint32_t op : ops_) add_step(batch_.ops[op]);
    for (const Operand& operand : operands_) add_operand(operand);
    const bool gpu = vector_bytes > 0;
    spec_.form.interleaved = !gpu && launch_.heavy() && spec_.steps.size() >= 24;
    if (reduction_ != nullptr) {
      if (gpu) choose_reduction_width(vector_bytes);
      walk_reduction(launch_, spec_, *reduction_, gpu);
    } else if (const std::int64_t columns = tile_columns(); columns > 0) {
      if (gpu) spec_.form.width = tile_side * tile_side / spec_.steps.front()->block_size();
      walk_tiles(launch_, spec_, count_, columns);
    } else if (gpu && launch_.heavy()) {
      // A light kernel is quickest with the most threads; a heavy one needs many bytes in flight for each.
      set_width(natural_width(vector_bytes), true);
      if (!spec_.form.packed) spec_.form.width = std::min<std::uint16_t>(spec_.form.width, 8);
    }
    return std::move(spec_);
  }

 private:
  void add_step(const Op& op) {
    using From = KernelSpec::Input::From;
    spec_.steps.push_back(op.function);
    if (op.function->reduces()) reduction_ = &op;
    const auto accesses = batch_.accesses_of(op);
    // A step reads all its inputs first, so an operand that it both overwrites and reads must still be loaded.
    const std::size_t known = operands_.size();
    for (const Function::Slot& parameter : op.function->parameters) {
      const auto access = std::ranges::find_if(accesses, [&](const Access& a) { return a.offset == parameter.offset; });
      if (access == accesses.end()) {
        spec_.inputs.push_back({From::bytes, launch_.offset()});
        launch_.move(op.first_byte + parameter.offset, padded(parameter.type.size_bytes));
        continue;
      }
      const std::size_t at = operand_for(*access, parameter.type.size_bytes);
      operands_[at].loaded |= at >= known && access->reads();
      operands_[at].stored |= access->writes() && read_later_[access->slot];
      spec_.inputs.push_back({From::operand, static_cast<std::uint16_t>(at)});
    }
  }

  std::size_t operand_for(const Access& access, std::uint32_t element_bytes) {
    const Region& region = batch_.regions[access.region];
    const auto found = std::ranges::find_if(operands_, [&](const Operand& operand) {
      return operand.access.slot == access.slot && same_elements(*operand.region, region);
    });
    if (found != operands_.end()) return found - operands_.begin();
    operands_.push_back({access, &region, element_bytes, false, false});
    return operands_.size() - 1;
  }

  void add_operand(const Operand& operand) {
    if (!operand.in_memory()) {
      spec_.operands.push_back({});
      return;
    }
    const Region& region = *operand.region;
    const std::uint8_t shape = shape_for(region);
    spec_.operands.push_back({launch_.offset(), shape, operand.layout(), operand.loaded, operand.stored});
    const Mode written = operand.loaded ? Mode::update : Mode::overwrite;
    launch_.access(
        {operand.access.slot, operand.access.region, launch_.offset(), operand.stored ? written : Mode::read});
    launch_.constant(region.offset * operand.element_bytes);
    const std::int64_t open_strides = region.rank - (operand.layout() == Layout::strided ? 0 : 1);
    for (int axis = 0; axis < open_strides; ++axis) launch_.constant(region.axes[axis].stride);
  }

  std::uint8_t shape_for(const Region& region) {
    if (region.rank <= 1) return 0;
    const auto found = std::ranges::find_if(shapes_, [&](const Region* shape) {
      return shape != nullptr &&
             std::ranges::equal(shape->axes, region.axes, {}, &Region::Axis::extent, &Region::Axis::extent);
    });
    if (found != shapes_.end()) return static_cast<std::uint8_t>(found - shapes_.begin());
    shapes_.push_back(&region);
    spec_.shapes.push_back({launch_.offset(), static_cast<std::uint16_t>(region.rank)});
    for (int axis = 1; axis < region.rank; ++axis) launch_.constant(make_divisor(region.axes[axis].extent));
    return static_cast<std::uint8_t>(shapes_.size() - 1);
  }

  std::uint32_t natural_width(int vector_bytes) const {
    std::uint32_t widest = 0;
    for (const Operand& operand : operands_) {
      if (operand.in_memory() && operand.layout() != Layout::uniform) widest = std::max(widest, operand.element_bytes);
    }
    return std::bit_floor(std::max(vector_bytes / (widest > 0 ? widest : 8), 1U));
  }

  /// `aligned` says that each thread's first index is a multiple of the width.
  void set_width(std::uint32_t width, bool aligned) {
    spec_.form.width = static_cast<std::uint16_t>(width);
    spec_.form.packed = aligned && std::ranges::all_of(operands_, [&](const Operand& operand) {
                          return !operand.in_memory() || operand.packs(width);
                        });
  }

  void choose_reduction_width(int vector_bytes) {
    const Domain& domain = *batch_.domain_of(*reduction_);
    const Function& function = *reduction_->function;
    std::uint32_t width = launch_.heavy() ? natural_width(vector_bytes) : 1;
    if (domain.inner > 1) {
      while (domain.chunks * domain.inner % width != 0) width /= 2;
    } else if (function.ordered && launch_.heavy()) {
      // Along a row the width shapes the tree, which must not depend on what is fused.
      std::uint32_t widest = 1;
      for (const Function::Slot& parameter : function.parameters) widest = std::max(widest, parameter.type.size_bytes);
      width = std::max(vector_bytes / widest, 1U);
    }
    const std::int64_t slab_size = domain.length * domain.inner;
    set_width(width, slab_size % width == 0 || slab_size == domain.count);
  }

  /// For a heavy kernel with a transposed operand: how many indices lie between that operand's neighbours. Else 0.
  std::int64_t tile_columns() const {
    if (!launch_.heavy() || spec_.steps.front()->options.block_size > 0) return 0;
    for (const Operand& operand : operands_) {
      if (!operand.in_memory() || operand.layout() != Layout::strided) continue;
      std::int64_t columns = 1;
      for (std::int64_t axis = operand.region->rank - 1; axis >= 0; --axis) {
        const auto [extent, stride] = operand.region->axes[axis];
        if (stride == 1 && columns >= tile_side && extent >= 4 && count_ / columns >= tile_side) return columns;
        columns *= extent;
      }
    }
    return 0;
  }

  LaunchBuilder& launch_;
  const Batch& batch_;
  const std::span<const std::uint32_t> ops_;
  const std::vector<bool>& read_later_;
  const std::int64_t count_;
  const Op* reduction_ = nullptr;
  KernelSpec spec_;
  boost::container::small_vector<Operand, 8> operands_;
  boost::container::small_vector<const Region*, 4> shapes_;
};

}  // namespace

KernelSpec lower_maps(LaunchBuilder& launch, const std::vector<bool>& read_later, int vector_bytes) {
  const Batch& batch = launch.batch();
  const auto ops = launch.ops();
  const auto count_of = [&](std::uint32_t op) { return batch.domain_of(batch.ops[op])->count; };
  const std::span tail(std::ranges::find_if(ops, [&](std::uint32_t op) { return count_of(op) != count_of(ops[0]); }),
                       ops.end());
  if (tail.empty()) return MapLowering(launch, ops, read_later).run(vector_bytes);

  // The tail gets its inputs from memory.
  std::vector<bool> read_by_then = read_later;
  for (const std::uint32_t op : tail) {
    for (const Access& access : batch.accesses_of(batch.ops[op]))
      read_by_then[access.slot] = read_by_then[access.slot] || access.reads();
  }
  KernelSpec spec = MapLowering(launch, ops.first(ops.size() - tail.size()), read_by_then).run(vector_bytes);
  const KernelSpec last = MapLowering(launch, tail, read_later).run(vector_bytes);
  for (KernelSpec::Input input : last.inputs) {
    if (input.from == KernelSpec::Input::From::operand) input.at += spec.operands.size();
    spec.inputs.push_back(input);
  }
  spec.operands.insert(spec.operands.end(), last.operands.begin(), last.operands.end());
  spec.steps.insert(spec.steps.end(), last.steps.begin(), last.steps.end());
  spec.form.tail_steps = static_cast<std::uint16_t>(tail.size());
  return spec;
}

}  // namespace rill::detail
