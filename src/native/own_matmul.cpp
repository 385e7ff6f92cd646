#include "native/own_matmul.hpp"

#include <complex>

#include "array/index_call.hpp"
#include "array/reduce.hpp"
#include "base/bytes.hpp"
#include "compile/builtins.hpp"
#include "compile/prelude.hpp"

namespace rill::detail {
namespace {

template <class T>
const Operation& product() {
  return Elementwise<"multiply", T, T, T>::template operation<Array<T>, Array<T>>();
}

const Operation& product_of(NumberType type) {
  if (type.kind == Kind::real) return type.size_bytes == sizeof(float) ? product<float>() : product<double>();
  return type.size_bytes == 2 * sizeof(float) ? product<std::complex<float>>() : product<std::complex<double>>();
}

/// How a kernel shares the work out. With no `across`, each thread works alone.
struct ProductTiles {
  int side;
  int across = 0;
  int depth = 0;

  Shape range_for(const Shape& c) const {
    if (across == 0) return {c[0], divide_up(c[1], side), divide_up(c[2], side)};
    return {c[0], divide_up(c[1], across * side), divide_up(c[2], across * side), across * across};
  }
};

ProductTiles choose_tiles(Engine& engine, NumberType type, const Shape& c) {
  const std::int64_t least = std::min(c[1], c[2]);
  if (engine.backend().traits().vector_bytes == 0 || least <= 16) return {4};
  const int depth = type.size_bytes == sizeof(float) ? 16 : 8;
  // Large tiles load less, if there are enough to fill the device, and their sums fit the registers.
  const ProductTiles large{8, 16, depth};
  return type.size_bytes <= 8 && least > 64 && large.range_for(c).size() >= 1 << 15 ? large
                                                                                    : ProductTiles{4, 16, depth};
}

Function define_product(NumberType type, ProductTiles tiles) {
  const int rank = tiles.across == 0 ? 3 : 4;
  const std::string call = tiles.across == 0
                               ? fmt::format("multiply_matrices<{}>", tiles.side)
                               : fmt::format("multiply_tiles<{}, {}, {}>", tiles.across, tiles.side, tiles.depth);
  const Parameter read = view_parameter(3, Mode::read);
  Function function =
      define_maths("matmul",
                   fmt::format("(Index<{0}> i, View<{1}, 3> c, View<const {1}, 3> a, View<const {1}, 3> b) "
                               "{{ maths::{2}(i, c, a, b); }}",
                               rank, type_name(type), call),
                   rank, std::array{view_parameter(3, Mode::overwrite), read, read});
  function.shared += prelude::products;
  function.options.block_size = tiles.across * tiles.across;
  function.is_loop_free = false;
  return function;
}

}  // namespace

Handle multiply_by_vector(NumberType type, const Handle& a, const Handle& b, const Origin& origin) {
  const auto turned = [&](const Handle& array) { return transpose(array, std::array{0, 2, 1}, origin.site); };
  // The terms lie along the last axis of both.
  std::array factors{a, turned(b)};
  const Handle& matrix = factors[a.shape[1] == 1 ? 1 : 0];
  const bool is_across = matrix.shape[1] > 1 && matrix.stride(1) < matrix.stride(2);
  if (is_across) factors = {turned(a), b};
  const std::array inputs{Argument{factors.data()}, Argument{&factors[1]}};
  return reduce(Reducer::sum, product_of(type), inputs.data(), is_across ? 1 : 2, origin.operation, origin.site);
}

Handle multiply_without_blas(NumberType type, const Handle& a, const Handle& b, const Origin& origin) {
  Engine& engine = Storage::of(a)->engine;
  Handle c = checked_array(engine, element_of(type), {a.shape[0], a.shape[1], b.shape[2]}, origin);
  const ProductTiles tiles = choose_tiles(engine, type, c.shape);
  const Function& function = function_for([&] { return define_product(type, tiles); }, type, tiles.side, tiles.across);
  const std::array<Argument, 3> arguments{{{&c}, {&a}, {&b}}};
  IndexCall(function, {tiles.range_for(c.shape), nullptr}, arguments.data(), origin).queue();
  return c;
}

}  // namespace rill::detail
