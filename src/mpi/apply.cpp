// Whether a halo is current follows from calls that all ranks make, so they agree on each exchange without a word.

#include "array/arrays.hpp"
#include "mpi/grid.hpp"

namespace rill::detail::net {
namespace {

std::uint64_t count_writes(const FieldState& field) {
  const Storage& storage = *Storage::of(field.all);
  const std::lock_guard lock(storage.engine.window().mutex());
  return storage.writes;
}

/// Exchanges the fields' halos, and queues `meanwhile` after the sends. The cells that are sent must have been queued.
template <class Meanwhile>
void refresh(GridState& grid, const std::vector<FieldState*>& fields, Meanwhile meanwhile) {
  std::vector<Halos::Arrivals> arrivals;
  for (const FieldState* field : fields) {
    if (!field->sends.empty() || !field->receives.empty())
      arrivals.push_back(grid.halos.start(field->element, field->sends, field->receives, grid.origin));
  }
  meanwhile();
  for (const FieldState* field : fields) {
    for (const auto& [from, to] : field->copies) copy_listed(from, to, grid.origin);
  }
  for (const Halos::Arrivals& one : arrivals) grid.halos.finish(one, grid.origin);
  for (FieldState* field : fields) {
    field->is_current = true;
    field->writes = count_writes(*field);
  }
}

void run_boxes(GridState& grid, const std::vector<FieldUse>& uses, const std::function<void(const Box&)>& run) {
  std::vector<FieldState*> stale;
  std::vector<FieldState*> sent;
  for (const auto& [field, writes] : uses) {
    const bool has_halo = !grid.sides.empty();
    if (!writes && field->is_current && has_halo && field->writes != count_writes(*field))
      fail<Error>(grid.origin,
                  "a field was changed through a slice from before the last apply; call write() again, on every rank");
    std::vector<FieldState*>& list = writes ? sent : stale;
    if ((writes ? field->is_needed : !field->is_current) && !std::ranges::contains(list, field.get()))
      list.push_back(field.get());
  }
  grid.halos.keep_pace();
  refresh(grid, stale, [] {});
  for (const auto& [field, writes] : uses) (writes ? field->is_current : field->is_needed) = !writes;
  grid.halos.urgent.run([&] { std::ranges::for_each(grid.border, run); });
  refresh(grid, sent, [&] { run(grid.interior); });
}

}  // namespace

void apply(const std::shared_ptr<GridState>& grid, int rank, std::vector<FieldUse> uses,
           std::function<void(const Box&)> run) {
  if (rank != grid->axes())
    fail<ShapeError>(grid->origin, "the kernel's index has {} axes, but the grid has {}", rank, grid->axes());
  for (const FieldUse& use : uses) {
    if (!use.field || use.field->grid != grid)
      fail<Error>(grid->origin, "a field is of another grid, or was moved from");
    const auto is_reader = [&](const FieldUse& other) { return other.field == use.field && !other.writes; };
    if (use.writes && std::ranges::any_of(uses, is_reader))
      fail<ShapeError>(grid->origin, "a field is both written and read with its halo; write to another, and swap them");
  }
  now_or_recorded(grid->origin, [grid, uses = std::move(uses), run = std::move(run)] {
    return run_boxes(*grid, uses, run), State();
  });
}

}  // namespace rill::detail::net
