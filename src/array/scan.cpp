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
  const int team = gpu && inner == 1 && length >= 16 ? 32 : 1;
  const bool enough_rows = outer * inner * team >= (gpu ? 1 << 17 : 256) && (gpu || inner == 1);
  const std::int64_t chunk = enough_rows ? length : inner == 1 ? 2048 : gpu ? 64 : 16;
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

/// Where each selected element goes, counted from 1.
Handle places_of(const Handle& values, const Handle& mask, const Origin& origin) {
  if (mask.shape != values.shape) {
    fail<ShapeError>(origin, "the mask has shape {}, but the values have shape {}", describe(mask.shape),
                     describe(values.shape));
  }
  common_engine({&values, &mask}, origin);
  return cumsum(bool_type, needs_wide_indices(mask.shape.size()) ? int64_type : int32_type, mask, std::nullopt,
                origin.site);
}

Array<std::int64_t> count_of(const Handle& places, CallSite site) {
  if (places.shape.size() == 0) return zeros<std::int64_t>({}, device_of(places), site);
  const Handle last = select(places, 0, places.shape.size() - 1, site);
  if (needs_wide_indices(places.shape.size())) return Array<std::int64_t>(clone(last, site));
  return cast<std::int64_t>(Slice<const std::int32_t>(last), site);
}

void compact(const Handle& to, const Handle& values, const Handle& places, const Origin& origin) {
  if (to.shape.size() == 0 || places.shape.size() == 0) return;
  const ElementType type = Storage::of(to)->type;
  const NumberType place_type = needs_wide_indices(places.shape.size()) ? int64_type : int32_type;
  const auto define = [&] {
    const std::string source = fmt::format(
        "(std::int64_t i, View<{0}> to, View<const {0}> from, View<const {1}> places) "
        "{{ if (places[i] != (i == 0 ? 0 : places[i - 1])) to[places[i] - 1] = from[i]; }}",
        bits_name(type), type_name(place_type));
    return define_maths(
        "select", source, 1,
        std::array{view_parameter(1, Mode::update), view_parameter(1, Mode::read), view_parameter(1, Mode::read)});
  };
  const bool shared = to.storage.get() == values.storage.get();
  const Handle flat = reshaped_or_copied(shared ? clone(values, origin.site) : values, places.shape, origin.site);
  const std::array<Argument, 3> arguments{{{&to}, {&flat}, {&places}}};
  IndexCall(function_for(define, type, place_type), {places.shape, nullptr}, arguments.data(), origin).queue();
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

Handle select_masked(ElementType type, const Handle& values, const Handle& mask, CallSite site) {
  const Origin origin{"select", site};
  const Handle places = places_of(values, mask, origin);
  Handle result = checked_array(device_of(places).engine(), type, {count_of(places, site).item(site)}, origin);
  compact(result, values, places, origin);
  return result;
}

Handle select_into(const Handle& to, const Handle& values, const Handle& mask, CallSite site) {
  const Origin origin{"select_into", site};
  if (to.shape.rank() != 1 || to.shape[0] < values.shape.size()) {
    fail<ShapeError>(origin, "the target has shape {}, but it needs one axis with room for all of the shape {}",
                     describe(to.shape), describe(values.shape));
  }
  common_engine({&to, &values}, origin);
  const Handle places = places_of(values, mask, origin);
  compact(to, values, places, origin);
  return count_of(places, site).handle();
}

}  // namespace rill::detail
