#include <cmath>
#include <ranges>
#include <rill/sequences.hpp>

#include "array/arrays.hpp"
#include "array/calls.hpp"
#include "compile/builtins.hpp"

namespace rill::detail {
namespace {

/// A map of the place `i` and some scalars of 8 bytes. `source` has {0} for the element type.
template <bool SharesWork = false, class... Scalars>
Handle generate(const char* source, NumberType type, const Shape& shape, Device device, const Origin& origin,
                const Scalars&... scalars) {
  const auto define = [&] {
    const std::array parameters{value_parameter(element_of(type), Mode::overwrite),
                                value_parameter(element_type<Scalars>)...};
    Function function =
        define_maths(origin.operation, fmt::format(fmt::runtime(source), type_name(type)), 1, parameters);
    function.shares_work = SharesWork;
    return function;
  };
  Handle result = checked_array(device.engine(), element_of(type), shape, origin);
  const std::array arguments{Argument{&result, nullptr}, Argument{nullptr, &scalars}...};
  call_map(function_for(define, source, type), arguments.data(), origin);
  return result;
}

}  // namespace

Handle arange_of_integers(NumberType type, std::uint64_t start, std::uint64_t stop, std::int64_t step, Device device,
                          CallSite site) {
  const Origin origin{"arange", site};
  if (step == 0) fail<ShapeError>(origin, "the step is 0");
  const auto [low, high] = step > 0 ? std::pair(start, stop) : std::pair(stop, start);
  const bool any = type.is_signed ? static_cast<std::int64_t>(low) < static_cast<std::int64_t>(high) : low < high;
  const auto stride = static_cast<std::uint64_t>(step);
  const std::uint64_t count = any ? (high - low - 1) / (step > 0 ? stride : -stride) + 1 : 0;
  if (!std::in_range<std::int64_t>(count)) fail<ShapeError>(origin, "the count, {}, overflows 63 bits", count);
  return generate(
      "(std::int64_t i, Out<{0}> x, std::uint64_t start, std::uint64_t step) {{ x = {0}(start + i * step); }}", type,
      {count}, device, origin, start, stride);
}

void refuse_arange_stop(NumberType type, CallSite site) {
  fail<ShapeError>({"arange", site}, "`stop` does not fit {}, the type of `start`; give that a wider type",
                   type_name(type));
}

Handle arange_of_reals(NumberType type, double start, double stop, double step, Device device, CallSite site) {
  const Origin origin{"arange", site};
  const double count = std::ceil((stop - start) / step);
  if (step == 0 || !std::isfinite(step) || !(count < 0x1p62)) {
    fail<ShapeError>(origin, "there is no finite count from {} to {} with the step {}", start, stop, step);
  }
  // The last numbers may round to `stop`.
  const auto is_before = [&](std::int64_t i) {
    const double exact = start + static_cast<double>(i) * step;
    const double value = type.size_bytes == sizeof(float) ? static_cast<float>(exact) : exact;
    return step > 0 ? value < stop : value > stop;
  };
  const auto places = std::views::iota(std::int64_t{0}, static_cast<std::int64_t>(std::max(count, 0.0)));
  return generate("(std::int64_t i, Out<{0}> x, double start, double step) {{ x = {0}(start + i * step); }}", type,
                  {static_cast<std::int64_t>(std::ranges::partition_point(places, is_before) - places.begin())}, device,
                  origin, start, step);
}

Handle linspace(NumberType type, double first, double last, std::int64_t count, Device device, CallSite site) {
  const double step = count > 1 ? (last - first) / static_cast<double>(count - 1) : 0;
  return generate(
      "(std::int64_t i, Out<{0}> x, double first, double last, double step, std::int64_t count) "
      "{{ x = {0}(i == 0 ? first : i == count - 1 ? last : first + i * step); }}",
      type, {count}, device, {"linspace", site}, first, last, step, count);
}

Handle random(NumberType type, const Shape& shape, std::uint64_t seed, Device device, CallSite site) {
  return generate<true>("(std::int64_t i, Out<{0}> x, std::uint64_t seed) {{ x = maths::random<{0}>(i, seed); }}", type,
                        shape, device, {"random", site}, seed);
}

}  // namespace rill::detail
