#include "sweep/pattern.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "harness/values.hpp"

namespace bench::sweep {
namespace {

/// Makes an element from two numbers in [0, 1), stores it, and returns its value.
template <class T>
Number store(float first, float second, void* to) {
  T value{};
  if constexpr (std::is_same_v<T, bool>) {
    value = first < 0.5F;
  } else if constexpr (std::is_integral_v<T>) {
    value = static_cast<T>(std::lround((first - 0.5F) * (sizeof(T) == 1 ? 80 : 4000)));
  } else if constexpr (std::is_floating_point_v<T>) {
    value = first;
  } else {
    value = {first, second};
  }
  std::memcpy(to, &value, sizeof(T));
  return Number(value);
}

struct Description {
  const char* name;
  std::size_t size_bytes;
  Number (*store)(float, float, void*);
};

template <class T>
constexpr Description describe(const char* name) {
  return {name, sizeof(T), store<T>};
}

const Description& description_of(Element element) {
  static constexpr std::array all{
      describe<bool>("bool"),        describe<std::int8_t>("i8"),          describe<std::int16_t>("i16"),
      describe<std::int32_t>("i32"), describe<std::int64_t>("i64"),        describe<float>("f32"),
      describe<double>("f64"),       describe<std::complex<float>>("c64"), describe<std::complex<double>>("c128")};
  return all.at(static_cast<std::size_t>(element));
}

}  // namespace

const char* name_of(Element element) { return description_of(element).name; }
std::size_t size_bytes_of(Element element) { return description_of(element).size_bytes; }

Pattern::Pattern(Element element, std::uint32_t seed) : element_(element), bytes_(period * size_bytes_of(element)) {
  const Description& type = description_of(element);
  const std::vector<float> random = random_floats(2 * period, seed);
  for (std::int64_t i = 0; i < period; ++i) {
    numbers_.push_back(type.store((random[2 * i] + 1) / 2, (random[2 * i + 1] + 1) / 2, &bytes_[i * type.size_bytes]));
  }
}

}  // namespace bench::sweep
