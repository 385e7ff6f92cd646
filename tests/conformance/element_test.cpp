#include <cstdint>
#include <iomanip>
#include <sstream>

#include "conformance/common.hpp"

namespace rill::test {
namespace {

RILL_SHARED(struct Rgb { std::uint8_t red, green, blue; });
RILL_SHARED(struct alignas(128) Padded { int value; });
RILL_SHARED(struct Metres {
  explicit constexpr Metres(double length) : value(length) {}
  double value;
});

RILL_MAP(tint, (Rgb & pixel, Rgb shade), { pixel.green = shade.blue; });
RILL_MAP(add_padded, (Padded & x, Padded y), { x.value += y.value; });
RILL_MAP(lengthen, (Metres & x, Metres by), { x.value += by.value; });
RILL_MAP(toggle, (bool& x, bool flip), { x = x != flip; });

RILL_DEVICE_SUITE(ElementTypes);

TEST_P(ElementTypes, MayHaveThreeBytes) {
  auto a = full<Rgb>({5}, {1, 2, 3}, device());
  a.slice(1, 5, 2) = Rgb{4, 5, 6};
  tint(a.slice(3, 5), Rgb{0, 0, 9});
  a.slice(0, 1) = a.slice(3, 4);
  Ints digits;
  for (const Rgb& pixel : a.to_vector()) digits.push_back(100 * pixel.red + 10 * pixel.green + pixel.blue);
  EXPECT_EQ(digits, (Ints{496, 456, 123, 496, 193}));
}

TEST_P(ElementTypes, MayBeOverAligned) {
  auto a = full<Padded>({3}, {1}, device());
  add_padded(a.slice(1, 3), Padded{5});
  EXPECT_EQ(a.to_vector()[2].value, 6);
  EXPECT_EQ(a.slice(0, 1).item().value, 1);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(a.host_read().data()) % alignof(Padded), 0U);
}

TEST_P(ElementTypes, MayBeBool) {
  auto a = array(std::vector<bool>{true, false, true}, device());
  toggle(a.slice(1, 3), true);
  EXPECT_EQ(a.to_vector(), (std::vector<bool>{true, true, false}));
}

TEST_P(ElementTypes, NeedNoDefaultConstructor) {
  auto a = full<Metres>({2}, Metres(1.5), device());
  lengthen(a, Metres(2));
  EXPECT_EQ(a.to_vector()[1].value, 3.5);
  EXPECT_EQ(zeros<Metres>({}, device()).item().value, 0);
}

RILL_DEVICE_SUITE(Printing);

template <class A>
std::string printed(const A& array) {
  std::ostringstream out;
  out << std::setprecision(3) << array;
  return out.str();
}

TEST_P(Printing, NestsBracketsByRank) {
  EXPECT_EQ(printed(full<int>({}, 7, device())), "7");
  EXPECT_EQ(printed(array({1, 2, 3}, device())), "[1, 2, 3]");
  EXPECT_EQ(printed(array(Ints{1, 2, 3, 4}, Shape{2, 2}, device())), "[[1, 2],\n [3, 4]]");
  EXPECT_EQ(printed(counting({3, 2}, device()).select(1, 1)), "[1, 3, 5]");
  EXPECT_EQ(printed(zeros<int>({0}, device())), "[]");
}

TEST_P(Printing, UsesTheStreamsFormatAndShowsBytesAsNumbers) {
  EXPECT_EQ(printed(array({3.14159, 0.5}, device())), "[3.14, 0.5]");
  EXPECT_EQ(printed(full<std::uint8_t>({2}, 65, device())), "[65, 65]");
}

TEST_P(Printing, ShortensLongAxesBeyondAThousandElements) {
  EXPECT_EQ(printed(counting({1000}, device())).find("..."), std::string::npos);
  EXPECT_EQ(printed(counting({1001}, device())), "[0, 1, 2, ..., 998, 999, 1000]");
  EXPECT_EQ(printed(counting({2, 1000}, device())),
            "[[0, 1, 2, ..., 997, 998, 999],\n [1000, 1001, 1002, ..., 1997, 1998, 1999]]");
}

RILL_DEVICE_SUITE(HostAccess);

TEST_P(HostAccess, SeesEarlierWorkAndIsSeenByLaterWork) {
  auto a = counting({2, 3}, device());
  add(a, 10);
  EXPECT_EQ(a.host_read<2>()(1, 2), 15);
  for (int& x : a.select(1, 1).host_write()) x = -x;
  add(a, 100);
  EXPECT_TRUE(holds(a, {110, 89, 112, 113, 86, 115}));
}

TEST_P(HostAccess, ForWritingDoesNotDisturbEarlierReaders) {
  auto a = counting({3}, device());
  auto b = zeros<int>({3}, device());
  add(b, a);
  a.host_write()[0] = 9;
  EXPECT_TRUE(holds(b, {0, 1, 2}));
  EXPECT_TRUE(holds(a, {9, 1, 2}));
}

TEST_P(HostAccess, ForReadingRefusesOnlyWrites) {
  auto a = counting({3}, device());
  auto b = zeros<int>({3}, device());
  {
    const auto view = a.host_read();
    add(b, a);
    EXPECT_THROW_NAMING(add(a, 1), Error, "add");
    EXPECT_THROW_NAMING(a.host_write(), Error, "host");
    EXPECT_EQ(a.host_read()[2], view[2]);
  }
  add(a, b);
  EXPECT_TRUE(holds(a, {0, 2, 4}));
}

TEST_P(HostAccess, ForWritingRefusesEveryUse) {
  auto a = counting({3}, device());
  auto b = zeros<int>({3}, device());
  {
    const auto view = a.host_write();
    EXPECT_THROW_NAMING(add(b, a), Error, "add");
    EXPECT_THROW_NAMING(a.to_vector(), Error, "host");
    EXPECT_THROW_NAMING(on_host([](View<const int>) {}, a), Error, "host");
    view[0] = 7;
  }
  add(b, a);
  EXPECT_TRUE(holds(b, {7, 1, 2}));
}

TEST_P(HostAccess, OutlivesItsArray) {
  const auto view = counting({3}, device()).host_read();
  EXPECT_TRUE(holds_only(zeros<int>({3}, device()), 0));
  EXPECT_EQ(view[2], 2);
}

RILL_DEVICE_SUITE(HugeArrays);

RILL_MAP(increment_byte, (std::uint8_t& x), { ++x; });
RILL_KERNEL(add_high_bits, (std::int64_t i, rill::View<std::uint8_t> x),
            { x[i] = static_cast<std::uint8_t>(x[i] + (i >> 31)); });

TEST_P(HugeArrays, AreIndexedBeyondThirtyTwoBits) {
  constexpr std::int64_t edge = std::int64_t{1} << 32;
  if (RILL_SANITIZED || device().kind() == "sim") GTEST_SKIP() << "too slow under sanitizers and on sim";
  if (device().info().memory_bytes < edge + edge / 2) GTEST_SKIP() << "needs 6 GiB of memory";
  using Bytes = std::vector<std::uint8_t>;
  auto a = full<std::uint8_t>({edge + 2}, 1, device());
  increment_byte(a);
  add_high_bits(Range{a.size()}, a);
  increment_byte(a.slice(1, a.size(), edge));
  EXPECT_EQ(a.slice(edge - 1, edge + 2).to_vector(), (Bytes{3, 4, 5}));
  EXPECT_EQ(Array<std::uint8_t>(a.slice(1, a.size(), edge / 2)).to_vector(), (Bytes{3, 3, 5}));
}

}  // namespace
}  // namespace rill::test
