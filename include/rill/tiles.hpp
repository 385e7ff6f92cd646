#pragma once

#include <functional>
#include <rill/array.hpp>
#include <rill/detail/signature.hpp>
#include <span>

namespace rill {

struct TileOptions {
  std::int64_t halo = 0;  ///< Rows on each side that the arrays which are only read also have.
  std::int64_t rows = 0;  ///< In each tile, or 0 to let Rill choose.
  CallSite site = CallSite::here();
};

/// Some rows of the arrays' first axis.
struct Tile {
  std::int64_t first;
  std::int64_t rows;
  /// The halo that is there, which is less at the arrays' ends. Row i of the tile is row `before + i` of an input.
  std::int64_t before;
  std::int64_t after;
};

namespace detail {

struct TiledArray {
  Handle array;
  Mode mode;
};

template <class T>
struct Overwritten {
  Slice<T> elements;
};

template <class T>
TiledArray tiled(std::type_identity<Slice<T>>, const std::type_identity_t<Slice<T>>& array) {
  return {array.handle(), std::is_const_v<T> ? Mode::read : Mode::update};
}

template <class T>
TiledArray tiled(std::type_identity<Slice<T>>, const Overwritten<T>& array) {
  return {array.elements.handle(), Mode::overwrite};
}

void for_each_tile(const TileOptions& options, std::span<const TiledArray> arrays,
                   const std::function<void(const Tile&, const Handle*)>& queue);

}  // namespace detail

/// The caller's word that for_each_tile's function writes every element of this array and reads none first.
template <detail::ArrayLike A>
detail::Overwritten<detail::ElementOf<A>> overwritten(A&& array) {
  return {Slice<detail::ElementOf<A>>(array)};
}

/// Cuts arrays of one length along their first axis, and calls `queue(tile, slices...)` for each piece, on this thread.
/// It queues work on the slices, which are on the device; the uploads, work and downloads of different tiles overlap.
/// A `Slice<const T>` parameter has the halo too, and a `Slice<T>` is written back. It waits for earlier tiles as it
/// goes, and throws the failure of one. The last may still run when it returns, and fail as any queued work does.
/// Throws ShapeError if a written array overlaps another.
template <class F, class... A>
void for_each_tile(const TileOptions& options, F queue, A&&... arrays) {
  [&]<class R, class First, class... P>(std::type_identity<R(First, P...)>) {
    static_assert(sizeof...(P) == sizeof...(A),
                  "the function takes a rill::Tile, and then a rill::Slice for each array");
    const std::array<detail::TiledArray, sizeof...(A)> all{
        detail::tiled(std::type_identity<std::remove_cvref_t<P>>(), arrays)...};
    detail::for_each_tile(options, all, [&](const Tile& tile, const detail::Handle* pieces) {
      [&]<std::size_t... I>(std::index_sequence<I...>) {
        queue(tile, std::remove_cvref_t<P>(pieces[I])...);
      }(std::index_sequence_for<P...>());
    });
  }(std::type_identity<detail::Signature<F>>());
}

}  // namespace rill
