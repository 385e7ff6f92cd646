// A field's memory, and the boxes of it that are exchanged, gathered and scattered.

#include "array/arrays.hpp"
#include "base/bytes.hpp"
#include "mpi/grid.hpp"

namespace rill::detail::net {
namespace {

Shape with_components(const mpi::Components* components, const Shape& shape) {
  std::vector<std::int64_t> extents(shape.begin(), shape.end());
  if (components != nullptr) extents.insert(extents.begin(), components->count);
  return Shape(extents);
}

/// The box of an array whose last axes are the grid's.
Handle cut_last_axes(Handle array, const Box& box, std::span<const int> shift = {}) {
  const int before = array.shape.rank() - box.shape.rank();
  for (int axis = 0; axis < box.shape.rank(); ++axis) {
    const std::int64_t first = box.first[axis] + (shift.empty() ? 0 : shift[axis]);
    array = slice(array, before + axis, first, first + box.shape[axis], 1, {});
  }
  return array;
}

/// On a GPU long rows are padded, so that the cells of each start at a cache line. A CPU would prefetch the gaps.
Handle allocate(const GridState& grid, ElementType type, const mpi::Components* components, const Origin& origin) {
  Shape shape = grid.block.shape;
  for (int axis = 0; axis < grid.axes(); ++axis) shape[axis] += 2 * grid.options.halo[axis];
  const int last = grid.axes() - 1;
  const std::int64_t halo = grid.options.halo[last];
  const std::int64_t length = shape[last];
  const bool pads = grid.device.engine().backend().traits().own_memory && halo > 0 && 128 % type.size_bytes == 0 &&
                    length * type.size_bytes >= 1024;
  const std::int64_t line = pads ? 128 / type.size_bytes : 1;
  const std::int64_t lead = divide_up(halo, line) * line - halo;
  shape[last] = divide_up(lead + length, line) * line;
  const Handle array = checked_array(grid.device.engine(), type, with_components(components, shape), origin);
  fill(array, std::vector<std::byte>(type.size_bytes).data(), origin.site);
  return slice(array, array.shape.rank() - 1, lead, lead + length, 1, origin.site);
}

/// The halo on that side, or else the cells beside it.
Listed strip(const FieldState& field, Side side, bool is_halo, const Handle& list) {
  const GridState& grid = *field.grid;
  Box box = grid.block;
  for (int axis = 0; axis < grid.axes(); ++axis) {
    const int width = grid.options.halo[axis];
    box.first[axis] = side[axis] == 0  ? 0
                      : side[axis] < 0 ? (is_halo ? -width : 0)
                                       : box.shape[axis] - (is_halo ? 0 : width);
    if (side[axis] != 0) box.shape[axis] = width;
  }
  const Handle cells = cut(field, box);
  Handle array = cells;
  array.shape = {1, 1, 1, 1};
  const int before = cells.shape.rank() - grid.axes();
  for (int axis = 0; axis < cells.shape.rank(); ++axis) {
    const int place = axis < before ? 0 : axis + 4 - cells.shape.rank();
    array.shape[place] = cells.shape[axis];
    array.stride(place) = cells.stride(axis);
  }
  return {array, list};
}

/// All that is for one rank travels as one message.
void add_piece(std::vector<Halos::Part>& parts, int peer, Listed piece) {
  auto part = std::ranges::find(parts, peer, &Halos::Part::peer);
  if (part == parts.end()) part = parts.insert(part, {peer, {}});
  part->pieces.push_back(std::move(piece));
}

Handle block_of(const FieldState& field) {
  Box box = field.grid->block;
  for (int axis = 0; axis < box.first.rank(); ++axis) box.first[axis] = 0;
  return cut(field, box);
}

FieldState& checked(const FieldPtr& field, const Origin& origin) {
  if (!field) fail<Error>(origin, "the field was moved from");
  return *field;
}

Shape whole_shape(const FieldState& field) {
  Shape shape = field.all.shape;
  const GridState& grid = *field.grid;
  for (int axis = 0; axis < grid.axes(); ++axis) shape[shape.rank() - grid.axes() + axis] = grid.cells[axis];
  return shape;
}

}  // namespace

Handle cut(const FieldState& field, const Box& box) { return cut_last_axes(field.all, box, field.grid->options.halo); }

FieldPtr new_field(const std::shared_ptr<GridState>& grid, Element element, ElementType type,
                   const mpi::Components* components, CallSite site) {
  const Origin origin{"Grid::zeros", site};
  const int count = components != nullptr ? components->count : 1;
  if (count < 1) fail<ShapeError>(origin, "a field has {} components, but it needs one or more", count);
  const auto field = std::make_shared<FieldState>(grid, element, allocate(*grid, type, components, origin));
  // Each rank fills its halo on one side while it serves the rank on the other.
  for (const Side side : grid->sides) {
    std::vector<std::int64_t> needed;
    for (int component = 0; component < count; ++component) {
      if (components == nullptr || !components->needs || components->needs(side, component))
        needed.push_back(component);
    }
    if (needed.empty()) continue;
    const Handle list = std::ssize(needed) == count ? Handle() : rill::array(needed, grid->device, site).handle();
    const Side opposite{-side[0], -side[1], -side[2]};
    const int from = grid->neighbour(side);
    const int to = grid->neighbour(opposite);
    if (grid->is_far(to)) add_piece(field->sends, to, strip(*field, opposite, false, list));
    if (grid->is_far(from)) add_piece(field->receives, from, strip(*field, side, true, list));
    if (from >= 0 && !grid->is_far(from))
      field->copies.emplace_back(strip(*field, opposite, false, list), strip(*field, side, true, list));
  }
  return field;
}

Handle cells_of(const FieldPtr& field, bool with_halo, bool writes, CallSite site) {
  const Origin origin{writes ? "Field::write" : "Field::read", site};
  checked(field, origin);
  if (writes) now_or_recorded(origin, [field] { return field->is_current = false, State(); });
  return with_halo ? field->all : block_of(*field);
}

Handle view_of(const FieldState& field, bool writes) {
  const GridState& grid = *field.grid;
  Handle view = block_of(field);
  view.whole = false;
  view.follows_range = true;
  for (int axis = 0; axis < grid.axes() && !writes; ++axis)
    view.margins[grid.axes() - 1 - axis] = static_cast<std::uint16_t>(grid.options.halo[axis]);
  return view;
}

Handle gather(const FieldPtr& field, int root, CallSite site) {
  const Origin origin{"Grid::gather", site};
  const Handle own = cells_of(field, false, false, site);
  const NetworkPtr network = field->grid->ranks.network();
  network->check_rank(root, origin);
  const Handle whole = root == network->rank()
                           ? checked_array(Device("cpu").engine(), Storage::of(own)->type, whole_shape(*field), origin)
                           : Handle();
  now_or_recorded(origin, [=] {
    post_send(network, Series::halo, field->element, own, Owner::program, root, origin);
    for (int rank = 0; whole.storage && rank < network->size(); ++rank)
      post_receive(network, Series::halo, field->element, cut_last_axes(whole, field->grid->block_of(rank)), rank,
                   false, origin);
    return State();
  });
  return whole;
}

void scatter(const Handle& whole, const FieldPtr& field, int root, CallSite site) {
  const Origin origin{"Grid::scatter", site};
  const Handle own = cells_of(field, false, true, site);
  const NetworkPtr network = field->grid->ranks.network();
  network->check_rank(root, origin);
  now_or_recorded(origin, [=] {
    const Shape shape = whole_shape(*field);
    for (int rank = 0; root == network->rank() && rank < network->size(); ++rank) {
      if (whole.shape == shape) {
        post_send(network, Series::halo, field->element, cut_last_axes(whole, field->grid->block_of(rank)),
                  Owner::program, rank, origin);
      } else {
        post_failure(network, Series::halo,
                     fmt::format("the array has shape {}, but the field {}", detail::describe(whole.shape),
                                 detail::describe(shape)),
                     rank, origin);
      }
    }
    post_receive(network, Series::halo, field->element, own, root, false, origin);
    return State();
  });
}

}  // namespace rill::detail::net
