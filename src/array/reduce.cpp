// A reduction is a few ordinary Ops: each stage combines chunks of the axis into a shorter axis, until one is left.
// The chunks follow from the shape and the types alone, so the tree is the same in every run.

#include "array/reduce.hpp"

#include <bit>

#include "array/arrays.hpp"
#include "array/index_call.hpp"
#include "base/bytes.hpp"
#include "compile/builtins.hpp"

namespace rill::detail {
namespace {

/// What a stage combines.
struct Combiner {
  Reducer reducer;
  NumberType type;
  bool wide_places = false;
  bool of_truths = false;  ///< The values are 0 or 1, in a wider type.

  bool has_places() const { return reducer == Reducer::argmin || reducer == Reducer::argmax; }
  bool has_identity() const { return !has_places() && reducer != Reducer::min && reducer != Reducer::max; }
  NumberType place_type() const { return wide_places ? int64_type : int32_type; }

  ElementType element() const {
    const std::uint32_t half = std::max(type.size_bytes, place_type().size_bytes);
    return has_places() ? ElementType{2 * half, half} : element_of(type);
  }

  std::string name() const {
    const bool least = reducer == Reducer::min || reducer == Reducer::argmin || reducer == Reducer::all;
    if (has_places()) return fmt::format("FirstExtreme<{}, {}, {}>", type_name(type), type_name(place_type()), least);
    if (reducer == Reducer::sum) return fmt::format("Sum<{}>", type_name(type));
    if (reducer == Reducer::prod) return fmt::format("Product<{}>", type_name(type));
    return fmt::format("{}<{}, {}>", of_truths ? "Bitwise" : "Extreme", type_name(type), least);
  }

  Function reducing(Function function) const {
    function.reducer = name();
    function.result = element();
    function.ordered = type.kind >= Kind::real && !has_places();
    return function;
  }
};

OperationText text_for(const Operation& each, Combiner combiner) {
  std::vector<Operation::Input> inputs(each.inputs.begin(), each.inputs.end());
  if (combiner.type != each.result && combiner.reducer == Reducer::sum) inputs[0].computed = combiner.type;
  return OperationText(Operation{each.name, combiner.type, inputs});
}

/// Reduces the results of the operation.
const Function& first_stage(const Operation& each, Combiner combiner) {
  const auto define = [&] {
    const OperationText text = text_for(each, combiner);
    const std::string source =
        combiner.has_places()
            ? fmt::format("(std::int64_t i, {}) {{ return {}::Type{{{}, {}(i)}}; }}", text.declarations,
                          combiner.name(), text.expression, type_name(combiner.place_type()))
            : fmt::format("({}) {{ return {}; }}", text.declarations, text.expression);
    return combiner.reducing(define_maths("reduce", source, combiner.has_places() ? 1 : 0, text.parameters));
  };
  return function_for(define, &each, combiner);
}

/// The first stage down the columns, as maps that take one round of rows each. The order is that of the stage's own
/// kernel, and so are the bits, but maps can be cut into tiles.
void reduce_by_maps(const Operation& each, Combiner combiner, const Argument* inputs, const Shape& shape, int axis,
                    const Domain& domain, const Handle& partials, const Origin& origin) {
  const auto define = [&](bool first) {
    OperationText text = text_for(each, combiner);
    const std::string value = combiner.has_places() ? fmt::format("{{{}, {}(i / round * slab + start + i % round)}}",
                                                                  text.expression, type_name(combiner.place_type()))
                                                    : text.expression;
    const Parameter number = value_parameter(element_of(int64_type));
    text.parameters.insert(
        text.parameters.begin(),
        {value_parameter(combiner.element(), first ? Mode::overwrite : Mode::update), number, number, number});
    const std::string source = fmt::format(
        "(std::int64_t i, {1} total, std::int64_t round, std::int64_t slab, std::int64_t start, {2}) {{ total = "
        "{0}::combine({3}, {4}); }}",
        combiner.name(), fmt::format(fmt::runtime(first ? "Out<{}::Type>" : "{}::Type&"), combiner.name()),
        text.declarations, first ? combiner.name() + "::identity()" : "total", value);
    return define_maths("reduce", source, 1, text.parameters);
  };
  Shape rounds = shape;
  rounds[axis] = domain.chunks;
  const Handle totals = *reshaped(partials, rounds);
  const std::int64_t slab = domain.length * domain.inner;
  for (std::int64_t row = 0; row < domain.length; row += domain.chunks) {
    const std::int64_t rows = std::min(domain.chunks, domain.length - row);
    const std::int64_t round = rows * domain.inner;
    const std::int64_t start = row * domain.inner;
    std::vector<Handle> arrays{slice(totals, axis, 0, rows, 1, origin.site)};
    for (std::size_t at = 0; at < each.inputs.size(); ++at)
      arrays.push_back(slice(broadcast_to(*inputs[at].array, shape), axis, row, row + rows, 1, origin.site));
    std::vector<Argument> arguments{{arrays.data()}, {nullptr, &round}, {nullptr, &slab}, {nullptr, &start}};
    for (std::size_t at = 1; at < arrays.size(); ++at) arguments.push_back({&arrays[at]});
    call_map(function_for([&] { return define(row == 0); }, &each, combiner, row == 0), arguments.data(), origin);
  }
}

/// Reduces the results of an earlier stage.
const Function& later_stage(Combiner earlier, Combiner combiner) {
  const auto define = [&] {
    const std::string source =
        fmt::format("({}::Type partial) {{ return {}::Type(partial); }}", earlier.name(), combiner.name());
    return combiner.reducing(define_maths("reduce", source, 0, std::array{value_parameter(earlier.element())}));
  };
  return function_for(define, earlier, combiner);
}

/// Turns the winners' places in the whole array into places along the axis.
Handle places_along(const Handle& winners, Combiner combiner, const AxisSplit& split, const Origin& origin) {
  const auto define = [&] {
    const Parameter number = value_parameter(element_of(int64_type));
    return define_maths(
        "place",
        fmt::format("(Out<std::int64_t> place, {}::Type winner, std::int64_t inner, std::int64_t length) "
                    "{{ place = winner.place / inner % length; }}",
                    combiner.name()),
        0,
        std::array{value_parameter(number.type, Mode::overwrite), value_parameter(combiner.element()), number, number});
  };
  Handle places = new_array(Storage::of(winners)->engine, element_of(int64_type), winners.shape);
  const std::array<Argument, 4> arguments{{{&places}, {&winners}, {nullptr, &split.inner}, {nullptr, &split.length}}};
  call_map(function_for(define, combiner), arguments.data(), origin);
  return places;
}

std::int64_t power_of_two_near(std::int64_t value, std::int64_t least, std::int64_t most) {
  return std::clamp(static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(value))), least, most);
}

/// Chunks are small enough to fill a GPU, and large enough for the next stage to cost little.
Domain chunk(const AxisSplit& split, std::int64_t length, std::size_t element_bytes) {
  Domain domain{split.outer * length * split.inner, length, split.inner};
  if (split.inner == 1) {
    domain.chunk = power_of_two_near(domain.count >> 10, 2048,
                                     element_bytes == 1   ? 65536
                                     : element_bytes == 2 ? 32768
                                                          : 16384);
    if (length <= 8192) domain.chunk = 8192;
    domain.chunks = divide_up(length, domain.chunk);
  } else {
    const std::int64_t steps = power_of_two_near(domain.count >> 20, 16, 128);
    // A multiple of 16 lets a thread take a vector of results, whatever `inner` is.
    domain.chunks = length <= 2 * steps ? 1 : divide_up(length, steps);
    if (domain.chunks > 16) domain.chunks = divide_up(domain.chunks, 16) * 16;
  }
  return domain;
}

Handle results_for(Engine& engine, const Domain& domain, Combiner combiner, const AxisSplit& split) {
  return new_array(engine, combiner.element(),
                   domain.chunks == 1 ? split.rest : Shape{split.outer, domain.chunks, split.inner});
}

/// Runs the stages after the first.
Handle finish(Handle partials, Domain domain, Combiner earlier, Combiner combiner, const AxisSplit& split,
              const Origin& origin) {
  for (; domain.chunks > 1; earlier = combiner) {
    domain = chunk(split, domain.chunks, earlier.element().size_bytes);
    Handle results = results_for(Storage::of(partials)->engine, domain, combiner, split);
    const Argument argument{&partials, nullptr};
    reduce_map(later_stage(earlier, combiner), partials.shape, &argument, {domain, results}, origin);
    partials = std::move(results);
  }
  return combiner.has_places() ? places_along(partials, combiner, split, origin) : partials;
}

Handle reduce_nothing(Engine& engine, Combiner combiner, const Shape& shape, const AxisSplit& split,
                      const Origin& origin) {
  if (split.length == 0 && !combiner.has_identity()) {
    fail<ShapeError>(origin, "there is nothing to choose from in the empty shape {}", describe(shape));
  }
  Handle result =
      checked_array(engine, element_of(combiner.has_places() ? int64_type : combiner.type), split.rest, origin);
  // In every number type, 1 is the bytes of its first part followed by zeros.
  std::array<std::byte, 16> identity{};
  if (combiner.reducer == Reducer::prod || combiner.reducer == Reducer::all) {
    if (combiner.type.kind < Kind::real) {
      identity[0] = std::byte{1};
    } else if (element_of(combiner.type).alignment_bytes == sizeof(float)) {
      store(identity.data(), 1.0F);
    } else {
      store(identity.data(), 1.0);
    }
  }
  fill(result, identity.data(), origin.site);
  return result;
}

}  // namespace

AxisSplit::AxisSplit(const Shape& shape, std::optional<int> axis, const Origin& origin) : length(shape.size()) {
  if (!axis) return;
  check_axis(shape, *axis, origin);
  length = shape[*axis];
  for (int at = 0; at < shape.rank(); ++at) (at < *axis ? outer : inner) *= at == *axis ? 1 : shape[at];
  rest = without_axis(shape, *axis);
}

Handle reduce(Reducer reducer, const Operation& each, const Argument* inputs, std::optional<int> axis, const char* name,
              CallSite site) {
  const Origin origin{name, site};
  const auto [engine, shape] = broadcast({inputs, each.inputs.size()}, origin);
  const std::int64_t count = checked_size(shape, 1, origin);
  const AxisSplit split(shape, axis, origin);
  const Combiner combiner{reducer, each.result, needs_wide_indices(count)};
  if (count == 0) return reduce_nothing(*engine, combiner, shape, split, origin);

  const NumberType given = each.inputs[0].given;
  const Domain domain = chunk(split, split.length, given.size_bytes);
  // A chunk of small integers cannot overflow 32 bits, in which a sum keeps up with the memory, and so does a GPU.
  Combiner first = combiner;
  const bool narrow =
      each.inputs.size() == 1 && each.result.kind <= Kind::integer && given.size_bytes <= 2 && domain.chunks > 1;
  const bool gpu = engine->backend().traits().vector_bytes > 0;
  if (narrow && (reducer == Reducer::sum || (gpu && reducer != Reducer::prod && !combiner.has_places()))) {
    first.type = {Kind::integer, each.result.is_signed, 4};
    first.of_truths = each.result.kind == Kind::boolean;
  }
  Handle partials = results_for(*engine, domain, first, split);
  std::uint64_t size_bytes = Storage::of(partials)->device->device_bytes();
  for (const Argument& input : std::span(inputs, each.inputs.size()))
    size_bytes += Storage::of(*input.array)->device->device_bytes();
  if (split.inner > 1 && size_bytes > engine->pool(Space::device).room_bytes()) {
    reduce_by_maps(each, first, inputs, shape, *axis, domain, partials, origin);
  } else {
    reduce_map(first_stage(each, first), shape, inputs, {domain, partials}, origin);
  }
  return finish(std::move(partials), domain, first, combiner, split, origin);
}

Handle count_in_chunks(const Handle& mask, std::int64_t chunk, const Origin& origin) {
  const Operation& each = Elementwise<"identity", std::int32_t, std::int32_t>::operation<Array<bool>>();
  const Domain domain{mask.shape[0], mask.shape[0], 1, chunk, divide_up(mask.shape[0], chunk)};
  Handle counts = new_array(Storage::of(mask)->engine, element_of(int32_type), {domain.chunks});
  const Argument input{&mask, nullptr};
  reduce_map(first_stage(each, {Reducer::sum, int32_type}), mask.shape, &input, {domain, counts}, origin);
  return counts;
}

Handle reduce_index(const Function& function, Reducer reducer, NumberType type, RangeArgument range,
                    const Argument* arguments, const Origin& origin) {
  const Combiner combiner{reducer, type};
  const auto define = [&] {
    Function reducing = combiner.reducing(function);
    reducing.options.block_size = static_cast<int>(std::bit_floor(static_cast<unsigned>(function.block_size())));
    return reducing;
  };
  IndexCall call(function_for(define, &function, combiner), range, arguments, origin);
  const AxisSplit split(range.shape, std::nullopt, origin);
  if (split.length == 0) return reduce_nothing(call.engine(), combiner, range.shape, split, origin);
  // An index can stand for much work, such as a row of a sparse product, so a thread takes only a few.
  Domain domain{split.length, split.length, 1, power_of_two_near(split.length >> 13, 256, 4096)};
  domain.chunks = divide_up(domain.length, domain.chunk);
  Handle partials = results_for(call.engine(), domain, combiner, split);
  const Reduction reduction{domain, partials};
  call.queue(&reduction);
  return finish(std::move(partials), domain, combiner, combiner, split, origin);
}

}  // namespace rill::detail
