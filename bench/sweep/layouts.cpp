#include <algorithm>
#include <cmath>
#include <cstdint>
#include <rill/rill.hpp>
#include <string>
#include <utility>
#include <vector>

#include "harness/registry.hpp"
#include "sweep/arrays.hpp"

namespace bench::sweep {
namespace {

using Place = std::int64_t;

/// The side of the largest square or cube with at most n elements. A large one has whole cache lines in a row.
Place side_of(Place n, int rank) {
  const auto side = static_cast<Place>(std::pow(static_cast<double>(n) + 0.5, 1.0 / rank));
  return side < 128 ? side : side - side % 32;
}

/// An axis of a row-major array: its extent, and the elements between two steps along it.
struct Axis {
  Axis(const rill::Shape& shape, int axis) : extent(shape[axis]) {
    for (int k = axis + 1; k < shape.rank(); ++k) stride *= shape[k];
  }

  [[nodiscard]] Number sum(const Pattern& a, Place first, Place count) const {
    return periodic_sum(count, [&](Place k) { return a[first + k * stride]; });
  }

  Place extent;
  Place stride = 1;
};

template <class T>
class Layouts {
 public:
  Layouts(Element element, Place elements, const Options& options)
      : in_(element, elements, options), side_(side_of(elements, 2)), edge_(side_of(elements, 3)) {
    add_operands();
    add_sums();
    add_running_sums();
    add_indexing();
    add_random();
    add_product();
  }

  Group group() {
    return {in_.host_a, [this] { load(); }, cases_, &operands_};
  }

 private:
  static rill::Slice<const T> shaped(const rill::Array<T>& array, const rill::Shape& shape) {
    return array.slice(0, shape.size()).reshape(shape);
  }
  rill::Slice<const T> square(const rill::Array<T>& array) const { return shaped(array, {side_, side_}); }
  Number a(Place i) const { return in_.host_a[i]; }
  Number b(Place i) const { return in_.host_b[i]; }
  /// Random access is slow, so it gets a quarter of the elements.
  Place indexed() const { return in_.n / 4; }

  void load() {
    in_.load();
    operands_.indices = random_words(indexed(), 4);
    for (std::uint32_t& index : operands_.indices) index %= static_cast<std::uint32_t>(indexed());
    indices_ = rill::array(operands_.indices, in_.device);
  }

  /// `traffic` counts elements. A case with no elements at this size is left out.
  void add(std::string name, Place traffic, Place result_size, std::function<Result()> call,
           std::function<Number(Place)> expected, std::optional<Peer> peer = {}, std::function<void()> restart = {}) {
    if (result_size <= 0) return;
    cases_.push_back({std::move(name), traffic * Place{sizeof(T)}, result_size, std::move(call), std::move(expected),
                      peer, std::move(restart)});
  }

  void add_operands() {
    const Place n = in_.n, half = n / 2, s = side_, area = s * s, inner = std::max<Place>(s - 2, 0), e = edge_;
    const auto transposed = [s](Place i) { return i % s * s + i / s; };
    const auto interior = [s](rill::Slice<const T> m) { return m.slice(1, s - 1).slice_axis(1, 1, s - 1); };
    add(
        "strided", 3 * half, half, [=, this] { return keep(in_.a.slice(0, 2 * half, 2) + in_.b.slice(0, half)); },
        [this](Place i) { return a(2 * i) + b(i); });
    add(
        "shifted", 3 * (n - 1), n - 1, [=, this] { return keep(in_.a.slice(1, n) + in_.b.slice(0, n - 1)); },
        [this](Place i) { return a(i + 1) + b(i); });
    add(
        "interior", 3 * inner * inner, inner * inner,
        [=, this] { return keep(interior(square(in_.a)) + interior(square(in_.b))); },
        [=, this](Place i) {
          const Place at = (i / inner + 1) * s + i % inner + 1;
          return a(at) + b(at);
        });
    add(
        "transposed-add", 3 * area, area, [this] { return keep(square(in_.a).transpose() + square(in_.b)); },
        [=, this](Place i) { return a(transposed(i)) + b(i); }, Peer::transposed_add);
    add(
        "transposed-copy", 2 * area, area, [this] { return keep(rill::Array<T>(square(in_.a).transpose())); },
        [=, this](Place i) { return a(transposed(i)); }, Peer::transposed_copy);
    add(
        "permuted-copy", 2 * e * e * e, e * e * e,
        [=, this] { return keep(rill::Array<T>(shaped(in_.a, {e, e, e}).transpose({2, 0, 1}))); },
        [=, this](Place i) { return a(i % (e * e) * e + i / (e * e)); }, Peer::permuted_copy);
    add(
        "broadcast-row", 2 * area + s, area, [=, this] { return keep(square(in_.a) + shaped(in_.b, {s})); },
        [=, this](Place i) { return a(i) + b(i % s); });
    add(
        "broadcast-column", 2 * area + s, area, [=, this] { return keep(square(in_.a) + shaped(in_.b, {s, 1})); },
        [=, this](Place i) { return a(i) + b(i / s); });
  }

  void add_sum(const std::string& name, const rill::Shape& shape, int axis) {
    if (shape.size() == 0) return;
    const Axis along(shape, axis);
    const Place sums = shape.size() / along.extent;
    add(
        "sum" + std::to_string(axis) + "-" + name, shape.size() + sums, sums,
        [=, this] { return keep(rill::sum(shaped(in_.a, shape), axis)); },
        [=, this](Place i) {
          return along.sum(in_.host_a, i / along.stride * along.stride * along.extent + i % along.stride, along.extent);
        });
  }

  void add_sums() {
    const Place n = in_.n;
    for (const int axis : {0, 1}) {
      add_sum("square", {side_, side_}, axis);
      add_sum("Nx3", {n / 3, 3}, axis);
      add_sum("Nx64", {n / 64, 64}, axis);
      add_sum("3xN", {3, n / 3}, axis);
      add_sum("64xN", {64, n / 64}, axis);
    }
    add_sum("cube", {edge_, edge_, edge_}, 1);

    const auto fused = [this] { return keep(rill::sum(rill::where(in_.a > in_.b, rill::sqrt(in_.a), in_.a * in_.b))); };
    const auto term = [this](Place i) { return a(i).real() > b(i).real() ? std::sqrt(a(i)) : a(i) * b(i); };
    add("fused-sum", 2 * n, 1, fused, [=](Place) { return periodic_sum(n, term); });
  }

  void add_running_sums() {
    const auto running = [this](Axis along) {
      return [this, along](Place i) {
        const Place steps = i / along.stride % along.extent;
        return along.sum(in_.host_a, i - steps * along.stride, steps + 1);
      };
    };
    add("cumsum", 2 * in_.n, in_.n, [this] { return keep(rill::cumsum(in_.a)); }, running({{in_.n}, 0}), Peer::cumsum);
    for (const int axis : {0, 1}) {
      add(
          "cumsum" + std::to_string(axis), 2 * side_ * side_, side_ * side_,
          [=, this] { return keep(rill::cumsum(square(in_.a), axis)); }, running({{side_, side_}, axis}),
          axis == 0 ? Peer::cumsum_of_columns : Peer::cumsum_of_rows);
    }
  }

  void add_indexing() {
    const Place m = indexed();
    const Place index_traffic = m * Place{sizeof(std::uint32_t)} / Place{sizeof(T)};
    add(
        "gather", 2 * m + index_traffic, m, [=, this] { return keep(rill::gather(in_.a.slice(0, m), indices_)); },
        [this](Place i) { return a(operands_.indices[i]); }, Peer::gather);
    add(
        "scatter-add", 3 * m + index_traffic, m,
        [=, this] {
          rill::scatter_add(in_.total.slice(0, m), indices_, in_.b.slice(0, m));
          return keep(in_.total.slice(0, m));
        },
        [this](Place i) { return a(i) + reference_[i]; }, Peer::scatter_add,
        [=, this] {
          in_.total = in_.a;
          reference_.assign(m, 0);
          for (Place i = 0; i < m; ++i) reference_[operands_.indices[i]] += b(i).real();
        });

    std::vector<Place> chosen;
    for (Place i = 0; i < Pattern::period; ++i) {
      if (in_.host_mask[i] != 0.0) chosen.push_back(i);
    }
    const auto count = static_cast<Place>(periodic_sum(in_.n, [this](Place i) { return in_.host_mask[i]; }).real());
    add(
        "select", in_.n + in_.n / Place{sizeof(T)} + count, count,
        [this] { return keep(rill::select(in_.a, in_.mask)); },
        [=, this](Place i) { return a(chosen[i % std::ssize(chosen)]); }, Peer::select);
  }

  /// Its first elements are checked against those that the CPU draws.
  void add_random() {
    const std::uint64_t seed = operands_.seed;
    const Place checked = std::min<Place>(in_.n, 1 << 20);
    const auto restart = [=, this] {
      const std::vector<T> drawn = rill::random<T>({checked}, seed, rill::Device("cpu")).to_vector();
      reference_.assign(drawn.begin(), drawn.end());
    };
    add(
        "random", in_.n, checked,
        [=, this] { return keep(rill::random<T>({in_.n}, seed, in_.device).slice(0, checked)); },
        [this](Place i) { return reference_[i]; }, Peer::random, restart);
    add(
        "fused-random", 2 * in_.n, checked,
        [=, this] { return keep((rill::random<T>({in_.n}, seed, in_.device) + rill::sqrt(in_.a)).slice(0, checked)); },
        [this](Place i) { return reference_[i] + std::sqrt(a(i)); }, {}, restart);
  }

  void add_product() {
    const Place order = operands_.order;
    add(
        "matmul", 3 * order * order, order * order,
        [=, this] { return keep(rill::matmul(shaped(in_.a, {order, order}), shaped(in_.b, {order, order}))); },
        [=, this](Place i) {
          return periodic_sum(order, [&](Place k) { return a(i - i % order + k) * b(k * order + i % order); });
        },
        Peer::matmul);
    add(
        "matrix-vector", side_ * (side_ + 2), side_,
        [this] { return keep(rill::matmul(square(in_.a), shaped(in_.b, {side_}))); },
        [this](Place i) { return periodic_sum(side_, [&](Place k) { return a(i * side_ + k) * b(k); }); });
  }

  Inputs<T> in_;
  Place side_;
  Place edge_;
  Operands operands_{in_.host_b, in_.host_mask, side_, edge_, std::min<Place>(side_, 2048), 5};
  rill::Array<std::uint32_t> indices_;
  std::vector<double> reference_;  ///< Of the case that restarted last.
  std::vector<Case> cases_;
};

Outcome run_layouts(const Options& options) {
  Sweep sweep(options, Judged::no);
  sweep.run(Layouts<float>(Element::float32, sweep.elements(), options).group());
  sweep.run(Layouts<double>(Element::float64, sweep.elements(), options).group());
  return sweep.outcome();
}

const Registration layouts("layouts",
                           "strided, transposed and broadcast operands, axis sums, scans, indexing and products",
                           run_layouts);

}  // namespace
}  // namespace bench::sweep
