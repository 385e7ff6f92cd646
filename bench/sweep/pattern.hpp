#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace bench::sweep {

/// Holds any element of any input, and any sum of integer ones, exactly.
using Number = std::complex<double>;

enum class Element { boolean, int8, int16, int32, int64, float32, float64, complex64, complex128 };

const char* name_of(Element element);
std::size_t size_bytes_of(Element element);

/// Random data that repeats, so that the host knows any element, and any strided sum, of an array of any size.
/// Reals are in [0, 1), so that sums do not cancel. Integers are small, so that a + 2 * b does not wrap.
class Pattern {
 public:
  /// A prime, so that no tile, row or stride is in step with it.
  static constexpr std::int64_t period = 4099;

  Pattern(Element element, std::uint32_t seed);

  Number operator[](std::int64_t i) const { return numbers_[i % period]; }
  [[nodiscard]] Element element() const { return element_; }
  /// One period, as an array of that element type holds it.
  [[nodiscard]] const std::vector<unsigned char>& bytes() const { return bytes_; }

 private:
  Element element_;
  std::vector<Number> numbers_;
  std::vector<unsigned char> bytes_;
};

/// The sum of `term(k)` for k below `count`, where `term` repeats as a Pattern does.
template <class Term>
Number periodic_sum(std::int64_t count, Term term) {
  Number sum = 0;
  for (std::int64_t k = 0; k < count && k < Pattern::period; ++k) {
    const std::int64_t times = (count - k + Pattern::period - 1) / Pattern::period;
    sum += Number(term(k)) * static_cast<double>(times);
  }
  return sum;
}

}  // namespace bench::sweep
