// Running sums: the totals of chunks, their running sums in turn, and then each chunk on top of those.
// The chunks follow from the shape and the device, so the bits are the same in every run.

#include <rill/indexing.hpp>

#include "array/arrays.hpp"
#include "array/index_call.hpp"
#include "array/reduce.hpp"
#include "base/bytes.hpp"
#include "compile/builtins.hpp"

namespace rill::detail {
namespace {

const Function& scan_function(NumberType type, NumberType result, int team, bool only_total) {
  const auto define = [&] {
    const std::string source = fmt::format(
        "(Index<4> i, View<{0}, 3> to, View<const {1}, 3> from, View<const {0}, 3> totals, std::int64_t chunk) "
        "{{ maths::scan<{2}, {3}>(i, to, from, totals, chunk); }}",
        type_name(result), type_name(type), team, only_total);
    return define_maths("cumsum", source, 4,
                        std::array{view_parameter(3, Mode::overwrite), view_parameter(3, Mode::read),
                                   view_parameter(3, Mode::read), value_parameter(element_of(int64_type))});
  };
  return function_for(define, type, result, team, only_total);
}

/// Along the middle of three axes.
Handle scan(const Handle& values, NumberType type, NumberType result_type, const Origin& origin) {
  Engine& engine = Storage::of(values)->engine;
  const std::int64_t outer = values.shape[0];
  const std::int64_t length = values.shape[1];
  const std::int64_t inner = values.shape[2];
  const bool gpu = engine.backend().traits().vector_bytes > 0;
  const int team = inner == 1 && length >= 16 ? engine.backend().traits().team_size : 1;
  const bool enough_rows = outer * inner * team >= (gpu ? 1 << 17 : 256) && (gpu || inner == 1);
  const std::int64_t chunk = enough_rows                        ? length
                             : inner == 1 && (!gpu || team > 1) ? 2048
                             : gpu && inner > 1                 ? 64
                                                                : 16;
  const std::int64_t chunks = divide_up(length, chunk);

  const auto run = [&](bool only_total, const Handle& totals) {
    Handle to = checked_array(engine, element_of(result_type), {outer, only_total ? chunks : length, inner}, origin);
    const std::array<Argument, 4> arguments{{{&to}, {&values}, {&totals}, {nullptr, &chunk}}};
    const Shape range{outer, chunks, inner, team};
    IndexCall(scan_function(type, result_type, team, only_total), {range, nullptr}, arguments.data(), origin).queue();
    return to;
  };
  const Handle none{.shape = {0, 0, 0}};
  return run(false, chunks == 1 ? none : scan(run(true, none), result_type, result_type, origin));
}

}  // namespace

Handle cumsum(NumberType type, NumberType result_type, const Handle& values, std::optional<int> axis, CallSite site) {
  const Origin origin{"cumsum", site};
  const AxisSplit split(values.shape, axis, origin);
  const Shape shape = axis ? values.shape : Shape{split.length};
  if (shape.size() == 0) return checked_array(device_of(values).engine(), element_of(result_type), shape, origin);
  const Handle rows = reshaped_or_copied(values, {split.outer, split.length, split.inner}, site);
  return reshape(scan(rows, type, result_type, origin), shape, site);
}

}  // namespace rill::detail
