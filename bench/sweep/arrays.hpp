// Between the sweeps' untyped numbers and Rill's typed arrays.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <rill/rill.hpp>
#include <type_traits>
#include <vector>

#include "sweep/sweep.hpp"

namespace bench::sweep {

template <class T>
rill::Array<T> tiled(const Pattern& pattern, std::int64_t size, const rill::Device& device) {
  const auto elements = std::make_unique<std::array<T, Pattern::period>>();
  std::memcpy(static_cast<void*>(elements->data()), pattern.bytes().data(), pattern.bytes().size());
  const rill::Array<T> one = rill::array(*elements, device);
  const std::int64_t rest = size % Pattern::period;
  auto all = rill::empty<T>({size}, device);
  all.slice(0, size - rest).reshape({size / Pattern::period, Pattern::period}) = one;
  all.slice(size - rest, size) = one.slice(0, rest);
  return all;
}

/// Takes an array, or a contiguous slice.
template <class A, class T = typename A::value_type>
Result keep(const A& array) {
  const rill::Slice<const T> elements(array);
  constexpr bool single = std::is_same_v<T, float> || std::is_same_v<T, std::complex<float>>;
  const double tolerance = std::is_integral_v<T> ? 0 : single ? 1e-4 : 1e-11;
  return {elements.size(), tolerance, [elements](std::int64_t first, std::int64_t step) {
            // Packed on the device, so that only the sample travels.
            const rill::Array<T> some = elements.reshape({-1}).slice(first, elements.size(), step);
            const std::vector<T> values = some.to_vector();
            std::vector<Number> numbers(values.size());
            for (std::size_t i = 0; i < values.size(); ++i) numbers[i] = Number(static_cast<T>(values[i]));
            return numbers;
          }};
}

/// What the cases of one element type compute with: as the host knows it, and on the device once it is loaded.
template <class T>
struct Inputs {
  Inputs(Element element, std::int64_t elements, const Options& options)
      : n(elements), device(options.device), host_a(element, 1), host_b(element, 2) {}

  void load() {
    a = tiled<T>(host_a, n, device);
    b = tiled<T>(host_b, n, device);
    mask = tiled<bool>(host_mask, n, device);
    total = a;
  }

  std::int64_t n;
  rill::Device device;
  Pattern host_a, host_b, host_mask{Element::boolean, 3};
  rill::Array<T> a, b;
  rill::Array<bool> mask;
  rill::Array<T> total;  ///< For cases that add in place.
};

}  // namespace bench::sweep
