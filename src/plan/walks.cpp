// The arguments of the prelude's ReductionWalk and TileWalk.

#include <algorithm>
#include <bit>

#include "base/bytes.hpp"
#include "plan/lowering.hpp"

namespace rill::detail {
namespace {

/// How many GPU threads share the result of a row. It shapes the tree, so it depends only on the domain and the width.
std::int64_t team_size(const Domain& domain, int width, int block_size) {
  const auto runs = static_cast<std::uint64_t>(divide_up(std::min(domain.chunk, domain.length), width));
  const std::uint64_t runs_per_thread = domain.count >= 1 << 22 ? 8 : 2;
  const std::uint64_t wanted = std::clamp(runs / runs_per_thread, std::min<std::uint64_t>(runs, 8), runs);
  return std::min<std::int64_t>(std::bit_ceil(wanted), block_size);
}

}  // namespace

void walk_reduction(LaunchBuilder& launch, KernelSpec& spec, const Op& op, bool gpu) {
  const Domain& domain = *launch.batch().domain_of(op);
  const bool rows = domain.inner == 1;
  const std::int64_t per_slab = domain.chunks * domain.inner;
  const std::int64_t results = domain.count / (domain.length * domain.inner) * per_slab;
  const std::int64_t team = gpu && rows ? team_size(domain, spec.form.width, op.function->block_size()) : 1;
  spec.form.walk = rows ? KernelSpec::Walk::rows : KernelSpec::Walk::columns;
  spec.form.walk_offset = launch.offset();

  Access result = *std::ranges::find_if(launch.batch().accesses_of(op), [&](const Access& access) {
    return access.offset == op.function->result_offset();
  });
  result.offset = launch.offset();
  launch.access(result);
  launch.constant(std::array{std::int64_t{0}, results, domain.length * domain.inner, domain.chunk});
  launch.constant(make_divisor(per_slab));
  launch.constant(std::int64_t{std::countr_zero(static_cast<std::uint64_t>(team))});
  launch.set_work(results * team);
}

void walk_tiles(LaunchBuilder& launch, KernelSpec& spec, std::int64_t count, std::int64_t columns) {
  const std::int64_t across = divide_up(columns, tile_side);
  spec.form.walk = KernelSpec::Walk::tiles;
  spec.form.walk_offset = launch.offset();
  launch.constant(std::array{count / columns, columns});
  launch.constant(make_divisor(across));
  launch.set_work(divide_up(count / columns, tile_side) * across);
}

}  // namespace rill::detail
