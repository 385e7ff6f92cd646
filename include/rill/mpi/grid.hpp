#pragma once

#include <functional>
#include <optional>
#include <rill/kernel.hpp>
#include <rill/mpi/communicator.hpp>
#include <rill/reductions.hpp>

namespace rill {
namespace mpi {

/// A value for each of a grid's axes, slowest first.
template <class T>
using PerAxis = std::array<T, 3>;

struct GridOptions {
  /// One width for all axes, or one for each.
  struct Widths : PerAxis<int> {
    Widths(int all) : PerAxis<int>{all, all, all} {}
    Widths(int first, int second, int third = 0) : PerAxis<int>{first, second, third} {}
  };

  PerAxis<bool> periodic{};
  Widths halo = 1;
  bool corners = true;       ///< Whether halos include edges and corners, or only faces.
  PerAxis<int> ranks{};      ///< Along each axis; 0 lets Rill choose.
  bool local_copies = true;  ///< Otherwise a rank that is its own neighbour sends itself messages, as a rehearsal.
  std::optional<Device> device{};
};

/// Several values in each cell, along a first axis of their own.
struct Components {
  int count;
  /// Whether the halo on that side, with -1, 0 or 1 for each axis, needs that component. By default all do.
  std::function<bool(PerAxis<int> side, int component)> needs{};
};

/// Among the arguments of Grid::apply, stands for an Index: where in the whole grid the rank's block starts.
inline constexpr struct FirstCell {
} first_cell;

}  // namespace mpi

namespace detail::net {

struct GridState;
struct FieldState;
using FieldPtr = std::shared_ptr<FieldState>;

/// Cells of a rank's block.
struct Box {
  Shape first;
  Shape shape;
};

struct FieldUse {
  FieldPtr field;
  bool writes;
};

FieldPtr new_field(const std::shared_ptr<GridState>& grid, Element element, ElementType type,
                   const mpi::Components* components, CallSite site);
Handle cells_of(const FieldPtr& field, bool with_halo, bool writes, CallSite site);
/// The block as Grid::apply passes it, which for reading reaches as far around it as the halo is wide.
Handle view_of(const FieldState& field, bool writes);
void apply(const std::shared_ptr<GridState>& grid, int rank, std::vector<FieldUse> uses,
           std::function<void(const Box&)> run);
Handle gather(const FieldPtr& field, int root, CallSite site);
void scatter(const Handle& whole, const FieldPtr& field, int root, CallSite site);

}  // namespace detail::net

namespace mpi {

/// A rank's block of a quantity on a Grid, with its halo. It can be moved and swapped.
template <class T>
class Field {
 public:
  using value_type = T;

  explicit Field(detail::net::FieldPtr state) noexcept : state_(std::move(state)) {}
  Field(Field&&) noexcept = default;
  Field& operator=(Field&&) noexcept = default;

  /// The block, without the halo.
  Slice<const T> read(CallSite site = CallSite::here()) const {
    return Slice<const T>(detail::net::cells_of(state_, false, false, site));
  }

  /// The same for changing it, until the next Grid::apply. That makes the halos stale, so every rank must call it.
  Slice<T> write(CallSite site = CallSite::here()) {
    return Slice<T>(detail::net::cells_of(state_, false, true, site));
  }

  /// With the halo, which is the program's to fill where the grid ends.
  Slice<T> write_with_halo(CallSite site = CallSite::here()) {
    return Slice<T>(detail::net::cells_of(state_, true, true, site));
  }

  const detail::net::FieldPtr& state() const noexcept { return state_; }

 private:
  detail::net::FieldPtr state_;
};

}  // namespace mpi

namespace detail::net {

/// What apply() keeps of an argument for a kernel's parameter P, and gives the kernel. `block` is where that starts.
template <class P, class A>
struct Kept {
  template <class Given>
  Kept(Given&& given, std::vector<FieldUse>& /*uses*/) : value(std::forward<Given>(given)) {}
  const auto& in(const Shape& /*block*/) const { return value; }

  std::decay_t<A> value;
};

template <class P, ArrayLike A>
struct Kept<P, A> {
  template <class Given>
  Kept(Given&& given, std::vector<FieldUse>& /*uses*/) : slice(std::forward<Given>(given)) {}
  const auto& in(const Shape& /*block*/) const { return slice; }

  Slice<std::conditional_t<ElementsOf<A, ElementOf<A>>, ElementOf<A>, const ElementOf<A>>> slice;
};

template <class P, class A>
  requires std::is_same_v<std::remove_cvref_t<A>, mpi::FirstCell>
struct Kept<P, A> {
  Kept(mpi::FirstCell /*given*/, std::vector<FieldUse>& /*uses*/) {}
  P in(const Shape& block) const {
    P index{};
    for (int axis = 0; axis < block.rank(); ++axis) index[axis] = block[axis];
    return index;
  }
};

template <class P, class A>
  requires std::is_same_v<std::remove_cvref_t<A>, mpi::Field<typename std::remove_cvref_t<A>::value_type>>
struct Kept<P, A> {
  using Element = typename ViewTraits<P>::Element;
  static constexpr bool writes = !std::is_const_v<Element>;
  static_assert(!writes || !std::is_const_v<std::remove_reference_t<A>>, "the kernel writes a const field");

  Kept(const mpi::Field<std::remove_const_t<Element>>& given, std::vector<FieldUse>& uses) : field(given.state()) {
    uses.push_back({field, writes});
  }
  Slice<Element> in(const Shape& /*block*/) const { return Slice<Element>(view_of(*field, writes)); }

  FieldPtr field;
};

}  // namespace detail::net

namespace mpi {

/// A Cartesian grid of 1 to 3 axes, cut into a block for each rank. Copies name the same grid. All ranks make the same
/// calls on it in the same order, from one thread at a time.
class Grid {
 public:
  /// Throws ShapeError if a block would be empty, or thinner than its halo.
  Grid(const Communicator& ranks, const Shape& cells, const GridOptions& options = {},
       CallSite site = CallSite::here());

  /// The ranks along each axis that a Grid would have.
  static PerAxis<int> split(int ranks, const Shape& cells, const GridOptions& options = {},
                            CallSite site = CallSite::here());

  const Communicator& communicator() const noexcept;
  Device device() const noexcept;
  const Shape& cells() const noexcept;
  /// This rank's block: its extents, and where it starts.
  const Shape& block() const noexcept;
  const Shape& first() const noexcept;

  template <class T>
  Field<T> zeros(CallSite site = CallSite::here()) const {
    return Field<T>(
        detail::net::new_field(state_, detail::net::Element::of<T>(), detail::element_type<T>, nullptr, site));
  }
  template <class T>
  Field<T> zeros(const Components& components, CallSite site = CallSite::here()) const {
    return Field<T>(
        detail::net::new_field(state_, detail::net::Element::of<T>(), detail::element_type<T>, &components, site));
  }

  /// Queues an index kernel for each cell of the block. A Field becomes a view in which the kernel's index is its cell;
  /// in one that is only read, indices may reach into the halo, which is brought up to date if it is stale. The border
  /// runs first, and the interior while the border is sent. It waits for the eighth exchange before it.
  template <class R, class I, class... P, class... A>
  void apply(const IndexKernel<R(I, P...)>& kernel, A&&... arguments) const {
    static_assert(sizeof...(A) == sizeof...(P), "the call needs one argument for each parameter after the index");
    constexpr int rank = IndexKernel<R(I, P...)>::rank;
    std::vector<detail::net::FieldUse> uses;
    auto run = [kernel, start = first(), site = site_,
                ... kept = detail::net::Kept<std::remove_cvref_t<P>, A>(std::forward<A>(arguments), uses)](
                   const detail::net::Box& box) {
      const auto range = [&]<std::size_t... Axis>(std::index_sequence<Axis...>) { return Range{box.shape[Axis]...}; };
      kernel({range(std::make_index_sequence<rank>()), box.first}, kept.in(start)..., site);
    };
    detail::net::apply(state_, rank, std::move(uses), std::move(run));
  }

  /// Over all ranks' blocks and all components. Each rank gets the result.
  template <class T>
  auto sum(const Field<T>& field, CallSite site = CallSite::here()) const {
    return everywhere(rill::sum(field.read(site), {}, site), Reduce::sum, site);
  }
  template <class T>
  auto min(const Field<T>& field, CallSite site = CallSite::here()) const {
    return everywhere(rill::min(field.read(site), {}, site), Reduce::min, site);
  }
  template <class T>
  auto max(const Field<T>& field, CallSite site = CallSite::here()) const {
    return everywhere(rill::max(field.read(site), {}, site), Reduce::max, site);
  }

  /// Queues a copy of the whole field to the root's `cpu`. The other ranks get an empty array.
  template <class T>
  Array<T> gather(const Field<T>& field, int root = 0, CallSite site = CallSite::here()) const {
    return Array<T>(detail::net::gather(field.state(), root, site));
  }

  /// The other way. Only the root's `whole` is read.
  template <class T, detail::ElementsOf<const T> Whole>
  void scatter(const Whole& whole, Field<T>& field, int root = 0, CallSite site = CallSite::here()) const {
    detail::net::scatter(whole.handle(), field.state(), root, site);
  }

 private:
  template <class T>
  Array<T> everywhere(Array<T> own, Reduce how, CallSite site) const {
    communicator().all_reduce(own, how, site);
    return own;
  }

  std::shared_ptr<detail::net::GridState> state_;
  CallSite site_;
};

}  // namespace mpi
}  // namespace rill
