#include <deque>
#include <rill/tiles.hpp>

#include "array/arrays.hpp"
#include "runtime/future_state.hpp"
#include "runtime/process.hpp"

namespace rill::detail {
namespace {

constexpr std::size_t tiles_in_flight = 3;

/// Returns the bytes of one row of all the arrays.
std::int64_t check_tiled(const TileOptions& options, std::span<const TiledArray> arrays, const Origin& origin) {
  if (options.halo < 0 || options.rows < 0)
    fail<ShapeError>(origin, "the halo is {} and the rows are {}, but neither may be negative", options.halo,
                     options.rows);
  if (arrays.empty()) fail<ShapeError>(origin, "there are no arrays");
  std::int64_t row_bytes = 0;
  for (const TiledArray& one : arrays) {
    check_axis(one.array.shape, 0, origin);
    common_engine({&arrays[0].array, &one.array}, origin);
    if (one.array.shape[0] != arrays[0].array.shape[0]) {
      fail<ShapeError>(origin, "the shapes {} and {} differ in their first axis", describe(arrays[0].array.shape),
                       describe(one.array.shape));
    }
    if (one.array.shape.size() == 0) continue;
    row_bytes += one.array.shape.size() / one.array.shape[0] * Storage::of(one.array)->type.size_bytes;
    for (const TiledArray& other : arrays) {
      const bool shared = &other != &one && one.mode != Mode::read &&
                          other.array.storage.get() == one.array.storage.get() && other.array.shape.size() > 0;
      if (shared && may_overlap(region_of(one.array), region_of(other.array))) {
        fail<ShapeError>(origin,
                         "a written array overlaps another, so a tile would see its neighbour's results; pass a copy");
      }
    }
  }
  return row_bytes;
}

}  // namespace

void for_each_tile(const TileOptions& options, std::span<const TiledArray> arrays,
                   const std::function<void(const Tile&, const Handle*)>& queue) {
  const Origin origin{"for_each_tile", options.site};
  check_may_wait(origin);
  const std::int64_t row_bytes = check_tiled(options, arrays, origin);
  const std::int64_t length = arrays[0].array.shape[0];
  const std::int64_t halo = std::min(options.halo, length);
  Engine& engine = device_of(arrays[0].array).engine();
  const auto best_bytes =
      static_cast<std::int64_t>(std::min<std::uint64_t>(engine.pool(Space::device).room_bytes() / 8, 128 << 20));
  const std::int64_t rows =
      std::min(length, options.rows > 0
                           ? options.rows
                           : std::max<std::int64_t>(best_bytes / std::max<std::int64_t>(row_bytes, 1) - 2 * halo, 1));

  std::deque<std::vector<std::shared_ptr<FutureState>>> in_flight;
  for (std::int64_t first = 0; first < length; first += rows) {
    if (in_flight.size() == tiles_in_flight) {
      for (const auto& future : in_flight.front()) wait_for_value(future.get(), origin.site);
      in_flight.pop_front();
    }
    const std::int64_t end = std::min(first + rows, length);
    const Tile tile{first, end - first, std::min(halo, first), std::min(halo, length - end)};
    std::vector<Handle> homes;
    std::vector<Handle> pieces;
    for (const auto& [array, mode] : arrays) {
      const bool input = mode == Mode::read;
      const Handle& home = homes.emplace_back(
          slice(array, 0, first - (input ? tile.before : 0), end + (input ? tile.after : 0), 1, origin.site));
      const bool in_place = !engine.backend().traits().own_memory || home.shape.size() == 0;
      pieces.push_back(in_place ? home : new_array(engine, Storage::of(home)->type, home.shape));
      if (!in_place && mode != Mode::overwrite) carry(home, pieces.back(), origin);
    }
    // Each stage is a batch, and so a task, of its own.
    engine.flush();
    queue(tile, pieces.data());
    engine.flush();
    auto& futures = in_flight.emplace_back();
    for (std::size_t at = 0; at < arrays.size(); ++at) {
      if (arrays[at].mode != Mode::read && pieces[at].storage.get() != homes[at].storage.get())
        copy(pieces[at], homes[at], origin.site);
      futures.push_back(when_written(arrays[at].mode == Mode::read ? pieces[at] : homes[at], origin.site));
    }
    pieces.clear();
    engine.flush();
  }
}

}  // namespace rill::detail
