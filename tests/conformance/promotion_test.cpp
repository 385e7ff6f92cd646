// The rules of docs/maths.md. Most hold or fail when this file is compiled.

#include "conformance/numbers.hpp"

namespace rill::test {
namespace {

using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;
using ComplexFloat = std::complex<float>;

// NOLINTBEGIN(misc-redundant-expression): only the types of these expressions matter.
template <class T>
const Array<T>& of();

template <class Result, class T>
constexpr bool is = std::is_same_v<Result, Array<T>>;

template <class A, class B, class T>
constexpr bool meet_in = std::is_same_v<detail::Common<A, B>, T> && std::is_same_v<detail::Common<B, A>, T>;
template <class A, class B, class T>
constexpr bool arrays_give = meet_in<Array<A>, Slice<const B>, T>;
template <class A, class Scalar, class T>
constexpr bool scalar_gives = meet_in<Array<A>, Scalar, T>;

// Two arrays: the higher kind, and within a kind the wider type.
static_assert(arrays_give<bool, uint8_t, uint8_t> && arrays_give<int8_t, int8_t, int8_t>);
static_assert(arrays_give<int16_t, int64_t, int64_t> && arrays_give<uint8_t, uint32_t, uint32_t>);
static_assert(arrays_give<int64_t, float, float> && arrays_give<float, double, double>);
static_assert(arrays_give<int64_t, ComplexFloat, ComplexFloat> && arrays_give<float, ComplexFloat, ComplexFloat>);
static_assert(arrays_give<double, ComplexFloat, Complex> && arrays_give<ComplexFloat, Complex, Complex>);

// Mixed signs: the narrowest signed type that holds both, or else 64 bits.
static_assert(arrays_give<int8_t, uint8_t, int16_t> && arrays_give<int16_t, uint8_t, int16_t>);
static_assert(arrays_give<int8_t, uint16_t, int32_t> && arrays_give<int32_t, uint32_t, int64_t>);
static_assert(arrays_give<int8_t, uint64_t, int64_t> && arrays_give<int64_t, uint64_t, int64_t>);

// A scalar never widens an array of its own kind, or of a higher one.
static_assert(scalar_gives<float, double, float> && scalar_gives<float, int64_t, float>);
static_assert(scalar_gives<uint8_t, int64_t, uint8_t> && scalar_gives<ComplexFloat, Complex, ComplexFloat>);
static_assert(scalar_gives<bool, int, int> && scalar_gives<int, float, float> && scalar_gives<int8_t, double, double>);
static_assert(scalar_gives<float, Complex, ComplexFloat> && scalar_gives<double, ComplexFloat, Complex>);
static_assert(scalar_gives<int, ComplexFloat, ComplexFloat>);

// What each family of operations makes of that type.
static_assert(is<decltype(of<float>() * 2.0), float> && is<decltype(2.0 * of<int>()), double>);
static_assert(is<decltype(of<int8_t>() / of<int8_t>()), int8_t> && is<decltype(of<uint8_t>() << 1), uint8_t>);
static_assert(is<decltype(of<bool>() + of<bool>()), int32_t> && is<decltype(-of<bool>()), int32_t>);
static_assert(is<decltype(of<bool>() & of<bool>()), bool> && is<decltype(~of<bool>()), bool>);
static_assert(is<decltype(of<int>() < 0.5), bool> && is<decltype(of<float>() && of<int>()), bool>);
static_assert(is<decltype(sqrt(of<int8_t>())), double> && is<decltype(sqrt(of<float>())), float>);
static_assert(is<decltype(pow(of<int>(), 2)), double> && is<decltype(pow(of<float>(), 2.0)), float>);
static_assert(is<decltype(fma(of<float>(), 2.0, 1)), float> && is<decltype(fma(2.0, 3.0, of<double>())), double>);
static_assert(is<decltype(abs(of<int8_t>())), int8_t> && is<decltype(abs(of<ComplexFloat>())), float>);
static_assert(is<decltype(minimum(of<int16_t>(), 3)), int16_t> && is<decltype(isnan(of<Complex>())), bool>);
static_assert(is<decltype(where(of<int>(), of<float>(), 0.0)), float> && is<decltype(where(of<bool>(), 1, 2)), int>);
static_assert(is<decltype(sum(of<bool>())), int64_t> && is<decltype(sum(of<uint8_t>())), uint64_t>);
static_assert(is<decltype(prod(of<int>())), int64_t> && is<decltype(sum(of<float>())), float>);
static_assert(is<decltype(cumsum(of<int8_t>())), int64_t> && is<decltype(dot(of<float>(), of<double>())), double>);
static_assert(is<decltype(max(of<int8_t>())), int8_t> && is<decltype(argmax(of<float>())), int64_t>);
static_assert(is<decltype(norm(of<int>())), double> && is<decltype(norm(of<ComplexFloat>())), float>);

template <class A, class B>
constexpr bool can_add_to = requires(A a, B b) { a += b; };
template <class A>
constexpr bool can_order = requires(A a) { a < a; };
template <class A>
constexpr bool can_shift = requires(A a) { a << 1; };
template <class A>
constexpr bool has_least = requires(A a) { rill::min(a); };

static_assert(can_add_to<Array<float>, Array<double>> && can_add_to<Slice<int8_t>, Array<int64_t>>);
static_assert(!can_add_to<Array<int>, double> && !can_add_to<Array<double>, Array<Complex>>);
static_assert(!can_add_to<Array<bool>, bool>);
static_assert(!can_add_to<const Array<int>, int> && !can_add_to<Slice<const int>, int>);
static_assert(can_order<Array<double>> && !can_order<Array<Complex>>);
static_assert(can_shift<Array<int>> && !can_shift<Array<float>>);
static_assert(has_least<Array<double>> && !has_least<Array<Complex>>);
// NOLINTEND(misc-redundant-expression)

RILL_DEVICE_SUITE(Promotion);

TEST_P(Promotion, ConvertsOperandsBeforeItComputes) {
  EXPECT_TRUE(has(array<int8_t>({-128, 127}, device()) + array<uint8_t>({0, 255}, device()), {-128, 382}));
  EXPECT_TRUE(has(array({-1, 7}, device()) / array({2U, highest<uint32_t>}, device()), {0, 0}));
  EXPECT_TRUE(has(array({1, 3}, device()) / 2.0, {0.5, 1.5}));
  const auto flags = array({true, false}, device());
  EXPECT_TRUE(has(flags + flags, {2, 0}));
}

TEST_P(Promotion, RoundsAScalarToTheArraysTypeFirst) {
  const auto tenth = array({0.1F}, device());
  EXPECT_TRUE(has(tenth == 0.1, {true}));
  EXPECT_TRUE(has(tenth == full<double>({}, 0.1, device()), {false}));
}

TEST_P(Promotion, NarrowsOnlyTheResultOfACompoundAssignment) {
  auto a = array<int8_t>({100, -100}, device());
  a /= array({257, 3}, device());
  EXPECT_TRUE(has(a, {0, -33}));
}

TEST_P(Promotion, RefusesAnIntegerScalarThatDoesNotFitAndChangesNothing) {
  auto bytes = array<uint8_t>({1}, device());
  EXPECT_THROW_NAMING(bytes + 256, Error, "add", "256");
  EXPECT_THROW_NAMING(bytes *= -1, Error, "multiply", "-1");
  EXPECT_THROW_NAMING(maximum(bytes, highest<uint64_t>), Error, "maximum", "18446744073709551615",
                      "promotion_test.cpp");
  EXPECT_TRUE(has(bytes + 255, {0}));
}

}  // namespace
}  // namespace rill::test
