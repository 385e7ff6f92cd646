#include "plan/tile.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "base/host.hpp"

namespace rill::detail {
namespace {

/// The size of the buffer's elements, and the count of the Op that the launch's access stands for.
std::pair<std::int64_t, std::int64_t> element_bytes_and_count(const Plan& plan, const Launch& launch,
                                                              const Batch& batch, const Access& wanted) {
  for (const std::uint32_t at : plan.ops_of(launch)) {
    const Op& op = batch.ops[at];
    for (const Access& access : batch.accesses_of(op)) {
      if (access.slot != wanted.slot || access.region != wanted.region || access.offset == Access::no_pointer) continue;
      const Domain& domain = *batch.domain_of(op);
      if (access.offset == op.function->result_offset())
        return {op.function->result.size_bytes, domain.count / domain.length * domain.chunks};
      const auto parameter =
          std::ranges::find(op.function->parameters, std::uint32_t{access.offset}, &Function::Slot::offset);
      return {parameter->type.size_bytes, domain.count};
    }
  }
  return {};
}

}  // namespace

bool Tiling::Operand::is_in_order() const noexcept {
  std::int64_t reach = 1;
  for (std::int64_t axis = region.rank - 1; axis >= 0; --axis) {
    if (region.axes[axis].stride < reach) return false;
    reach += (region.axes[axis].extent - 1) * region.axes[axis].stride;
  }
  return true;
}

Tiling::Stretch Tiling::elements(const Operand& operand, Stretch tile) const noexcept {
  const auto place = [&](std::int64_t unit) {
    const bool by_unit = operand.by_result || domain.chunks == 0;
    // An operand of the tail has a single element.
    return std::min(by_unit ? unit : unit / domain.chunks * domain.length + unit % domain.chunks * domain.chunk,
                    element_count(operand.region));
  };
  return {place(tile.begin), place(tile.end)};
}

Tiling::Stretch Tiling::bytes(const Operand& operand, Stretch tile) const noexcept {
  const Stretch range = elements(operand, tile);
  const std::int64_t first = offset_of(operand.region, range.begin) * operand.element_bytes;
  return {first - first % std::int64_t{block_alignment_bytes},
          (offset_of(operand.region, range.end - 1) + 1) * operand.element_bytes};
}

std::int64_t Tiling::scratch_bytes(const Operand& operand, Stretch tile) const noexcept {
  const Stretch stretch = bytes(operand, tile);
  return divide_up(stretch.end - stretch.begin, block_alignment_bytes) * std::int64_t{block_alignment_bytes};
}

Tiling::Stretch Tiling::tile_from(std::int64_t begin, std::span<const Operand> streamed,
                                  std::int64_t most_bytes) const noexcept {
  const auto tile_of = [&](std::int64_t granules) {
    return Stretch{begin, std::min(begin + granules * granule, units)};
  };
  std::int64_t fitting = 1;
  for (std::int64_t too_many = divide_up(units - begin, granule) + 1; fitting + 1 < too_many;) {
    const std::int64_t middle = (fitting + too_many) / 2;
    std::int64_t total = 0;
    for (const Operand& operand : streamed) total += scratch_bytes(operand, tile_of(middle));
    (total <= most_bytes ? fitting : too_many) = middle;
  }
  return tile_of(fitting);
}

std::optional<Tiling> tiling_of(const Plan& plan, const Launch& launch, const Batch& batch) {
  using Walk = KernelSpec::Walk;
  if (launch.kind != OpKind::map) return std::nullopt;
  const KernelSpec& kernel = plan.kernels[launch.kernel];
  if (kernel.form.walk != Walk::indices && kernel.form.walk != Walk::rows) return std::nullopt;

  const auto ops = plan.ops_of(launch);
  const auto reducing = std::ranges::find_if(ops, [&](std::uint32_t op) { return batch.ops[op].function->reduces(); });
  const bool reduces = reducing != ops.end();
  Tiling tiling{.domain = *batch.domain_of(batch.ops[reduces ? *reducing : ops.front()])};
  tiling.units = reduces ? tiling.domain.count / tiling.domain.length * tiling.domain.chunks : tiling.domain.count;
  tiling.work_per_unit = load<std::int64_t>(&plan.arguments[launch.first_byte]) / tiling.units;
  tiling.granule = !reduces && kernel.form.packed ? kernel.form.width : 1;
  for (const Access& access : plan.accesses_of(launch)) {
    if (access.offset == Access::no_pointer) continue;
    const auto [element_bytes, count] = element_bytes_and_count(plan, launch, batch, access);
    Region region = batch.regions[access.region];
    if (region.whole()) region = {.rank = 1, .axes = {{{count, 1}}}};
    tiling.operands.push_back({access, region, element_bytes, reduces && access.offset == kernel.form.walk_offset});
  }
  return tiling;
}

}  // namespace rill::detail
