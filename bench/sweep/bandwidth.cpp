#include <complex>
#include <cstdint>
#include <rill/rill.hpp>
#include <type_traits>
#include <vector>

#include "harness/registry.hpp"
#include "sweep/arrays.hpp"

namespace bench::sweep {
namespace {

using Call = std::function<Result()>;

/// One element type's operations. Those that do not apply to it are empty.
struct Calls {
  Call copy, fill, unary, add, exclusive_or, axpy, compare, where, cast, sum, min, argmin, any, dot, norm;
  std::function<void()> restart_axpy;
};

constexpr int axpy_scale = 2;

template <class T, class Cast>
Calls calls_on(Inputs<T>& in) {
  Calls calls;
  calls.copy = [&] { return keep(rill::Array<T>(in.a)); };
  calls.fill = [&] { return keep(rill::ones<T>({in.n}, in.device)); };
  calls.where = [&] { return keep(rill::where(in.mask, in.a, in.b)); };
  calls.cast = [&] { return keep(rill::cast<Cast>(in.a)); };
  calls.sum = [&] { return keep(rill::sum(in.a)); };
  calls.any = [&] { return keep(rill::any(in.a)); };
  calls.dot = [&] { return keep(rill::dot(in.a, in.b)); };
  calls.norm = [&] { return keep(rill::norm(in.a)); };
  if constexpr (std::is_same_v<T, bool>) {
    calls.unary = [&] { return keep(!in.a); };
    calls.exclusive_or = [&] { return keep(in.a ^ in.b); };
  } else {
    calls.unary = [&] { return keep(-in.a); };
    calls.add = [&] { return keep(in.a + in.b); };
    calls.axpy = [&] { return keep(in.total += T(axpy_scale) * in.b); };
    calls.restart_axpy = [&] { in.total = in.a; };
  }
  if constexpr (std::is_arithmetic_v<T>) {
    calls.compare = [&] { return keep(in.a < in.b); };
    calls.min = [&] { return keep(rill::min(in.a)); };
    calls.argmin = [&] { return keep(rill::argmin(in.a)); };
  } else {
    calls.compare = [&] { return keep(in.a != in.b); };
  }
  return calls;
}

std::int64_t place_of_least(const Pattern& a, std::int64_t n) {
  std::int64_t least = 0;
  for (std::int64_t i = 1; i < n && i < Pattern::period; ++i) {
    if (a[i].real() < a[least].real()) least = i;
  }
  return least;
}

std::vector<Case> make_cases(const Calls& calls, const Pattern& a, const Pattern& b, const Pattern& mask,
                             std::int64_t n, std::int64_t cast_bytes) {
  using Place = std::int64_t;
  const auto size = static_cast<std::int64_t>(size_bytes_of(a.element()));
  const bool boolean = a.element() == Element::boolean;
  const bool ordered = calls.min != nullptr;

  std::vector<Case> cases;
  const auto each = [&](const char* name, std::int64_t element_bytes, const Call& call,
                        const std::function<Number(Place)>& expected) {
    if (call) cases.push_back({name, n * element_bytes, n, call, expected});
  };
  each("copy", 2 * size, calls.copy, [&](Place i) { return a[i]; });
  each("fill", size, calls.fill, [](Place) { return 1; });
  each("unary", 2 * size, calls.unary, [&, boolean](Place i) { return boolean ? 1.0 - a[i] : -a[i]; });
  each("add", 3 * size, calls.add, [&](Place i) { return a[i] + b[i]; });
  each("xor", 3 * size, calls.exclusive_or, [&](Place i) { return a[i] != b[i]; });
  each("axpy", 3 * size, calls.axpy, [&](Place i) { return a[i] + double{axpy_scale} * b[i]; });
  if (calls.axpy) cases.back().restart = calls.restart_axpy;
  each("compare", 2 * size + 1, calls.compare,
       [&, ordered](Place i) { return ordered ? a[i].real() < b[i].real() : a[i] != b[i]; });
  each("where", 3 * size + 1, calls.where, [&](Place i) { return mask[i] != 0.0 ? a[i] : b[i]; });
  each("cast", size + cast_bytes, calls.cast, [&](Place i) { return a[i]; });

  const auto reduction = [&](const char* name, std::int64_t element_bytes, const Call& call, Number expected,
                             std::optional<Peer> peer = {}) {
    if (call) cases.push_back({name, n * element_bytes, 1, call, [=](Place) { return expected; }, peer});
  };
  const Place least = place_of_least(a, n);
  const Number squares = periodic_sum(n, [&](Place i) { return std::norm(a[i]); });
  reduction("sum", size, calls.sum, periodic_sum(n, [&](Place i) { return a[i]; }), Peer::sum);
  reduction("min", size, calls.min, a[least], Peer::min);
  reduction("argmin", size, calls.argmin, static_cast<double>(least), Peer::argmin);
  reduction("any", size, calls.any, squares != 0.0);
  reduction("dot", 2 * size, calls.dot, periodic_sum(n, [&](Place i) { return std::conj(a[i]) * b[i]; }));
  reduction("norm", size, calls.norm, std::sqrt(squares));
  return cases;
}

template <class T, class Cast>
void run_type(Element element, Sweep& sweep, const Options& options) {
  Inputs<T> in(element, sweep.elements(), options);
  sweep.run({in.host_a, [&] { in.load(); },
             make_cases(calls_on<T, Cast>(in), in.host_a, in.host_b, in.host_mask, in.n, sizeof(Cast))});
}

Outcome run_bandwidth(const Options& options) {
  Sweep sweep(options, Judged::yes);
  run_type<bool, float>(Element::boolean, sweep, options);
  run_type<std::int8_t, float>(Element::int8, sweep, options);
  run_type<std::int16_t, float>(Element::int16, sweep, options);
  run_type<std::int32_t, float>(Element::int32, sweep, options);
  run_type<std::int64_t, double>(Element::int64, sweep, options);
  run_type<float, double>(Element::float32, sweep, options);
  run_type<double, float>(Element::float64, sweep, options);
  run_type<std::complex<float>, std::complex<double>>(Element::complex64, sweep, options);
  run_type<std::complex<double>, std::complex<float>>(Element::complex128, sweep, options);
  return sweep.outcome();
}

const Registration bandwidth("bandwidth", "each memory-bound operation and reduction, for all element types",
                             run_bandwidth);

}  // namespace
}  // namespace bench::sweep
