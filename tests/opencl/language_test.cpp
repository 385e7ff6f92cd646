// The host's compiler says what each piece of C++ means.

#include <array>
#include <complex>

#include "conformance/common.hpp"

namespace rill::test {
namespace {

// NOLINTBEGIN: it is as users write it.
// clang-format off
RILL_SHARED(
  enum class Side : std::uint8_t { left, right = 5 };
  enum { first = 2, second };
  typedef struct { int half, local; } Reserved;
  constexpr int twice(int x) { return 2 * x; }
  constexpr int primes[][2] = {2, 3, {5, 7}, {11}};
  constexpr Reserved reserved{.half = 4, .local = 9};
  constexpr float third = 1.0f / 3;

  struct Vector {
    int x = 1, y = 2;
    Vector() = default;
    Vector(int both) : x(both), y{both} {}
    Vector(int a, int b) : x(a), y(b) {}
    Vector& operator+=(const Vector& other) { x += other.x; y += other.y; return *this; }
    friend Vector operator*(int k, Vector v) { return {k * v.x, k * v.y}; }
    bool operator==(const Vector& other) const { return x == other.x && y == other.y; }
    int dot(Vector other = {4, 5}) const { return x * other.x + y * other.y; }
  };

  namespace shapes {
    struct Square { int side; };
    inline int area(Square square) { return square.side * square.side; }
    template <class T, int N> struct Ring { T items[N]; int next; void push(T item) { items[next++ % N] = item; } };
    template <class T> struct Kind { static constexpr int value = 0; };
    template <class T> struct Kind<T*> { static constexpr int value = 1 + Kind<T>::value; };
  }

  inline int pick(int) { return 1; }
  inline int pick(float) { return 2; }
  inline int early() { return pick(char(1)); }
  inline int pick(char) { return 3; }
  inline int later(int x);
  inline int sooner(int x) { return later(x) + 1; }
  inline int later(int x) { return x * 3; }
  template <class... T> int subtract(T... all) { return (all - ...) * 100 + (... - all); }
  template <class T> void order(T& a, T& b) { if (b < a) std::swap(a, b); }
  inline int total(const int* values, int count) { int sum = 0; while (count-- > 0) sum += *values++; return sum; }

  inline void exercise(int n, int* out) {
    int* at = out;
    *at++ = static_cast<int>(Side::right) + second + twice(n) + primes[n % 3][0] + primes[1][1] + reserved.local;
    int sized[twice(2)] = {n, 2};
    *at++ = total(sized, 4) + total(primes[1], 2) + total(out, 1) + sizeof sized;
    Vector v, w = 3;
    (v += n * w) += 1;
    *at++ = v.dot() + v.dot({2, n}) + (v != w) + 2 * (Vector(3) == w);
    shapes::Ring<short, 3> ring{};
    for (const int item : {n, 70'000, 0b101, 0x10}) ring.push(static_cast<short>(item));
    *at++ = ring.items[0] + ring.items[1] + area(shapes::Square{n}) + shapes::Kind<int**>::value;
    *at++ = 1000 * early() + 100 * pick('a') + 10 * pick(third) + pick(short(1)) + sooner(n);
    *at++ = subtract(n, 7, 2);
    int a = n, b = 4;
    order(a, b);
    (n > 4 ? a : b) += 100;
    *at++ = a * 1000 + b;
    bool flag = n & 2;
    flag |= n & 4;
    flag += 2 * (n == 8);
    *at++ = flag + bool(0.5f) + !third + (n and not flag);
    auto add = [&, b](auto x) { return a += x + b; };
    add(1);
    b = 0;
    *at++ = add(2L) + [] { return 7; }();
    std::array<int, 3> triple{n, n + 1};
    for (int& x : triple) x *= 2;
    const auto [p, q, r] = triple;
    *at++ = p * 100 + q * 10 + r;
    switch (n % 4) { case 0: a = 1; [[fallthrough]]; case first: a += 2; break; default: a = -1; }
    do { if (const int rest = n % 3; rest == 1) goto done; else a += rest; } while (++a < 5);
  done:
    *at++ = a + (-n >> 1) + (unsigned(-n) >> 28) + int(n * 1.5f) + int(-7 / (n + 1));
    const std::complex<float> z = std::complex<float>(n, 1) * std::complex<float>(2, -1) + 1.0f;
    *at++ = int(z.real()) * 100 + int(std::imag(z)) + std::abs(-n) + std::min(n, 3) + std::numeric_limits<std::int8_t>::max();
  }
);
// clang-format on
// NOLINTEND

RILL_KERNEL(exercise_all, (std::int64_t i, rill::View<int, 2> out), { exercise(static_cast<int>(i), &out(i, 0)); });

RILL_SUITE_ON(OpenclLanguage, "opencl:0");

TEST_P(OpenclLanguage, MeansWhatItDoesOnTheHost) {
  constexpr int rows = 10, columns = 12;
  Ints expected(rows * columns);
  for (int n = 0; n < rows; ++n) exercise(n, &expected[n * columns]);
  auto out = zeros<int>({rows, columns}, device());
  exercise_all(Range{rows}, out);
  EXPECT_EQ(out.to_vector(), expected);
}

TEST_P(OpenclLanguage, InfersTheAddressSpacesOfOkl) {
  constexpr const char* source = R"(
    const float table[] = {1, 2};
    float pair(const float* p) { return p[0] + p[1]; }
    float* next(float* p) { return p + 1; }
    @kernel void spaces(const float* in, float* out) {
      for (int b = 0; b < 1; ++b; @outer) {
        @shared float tile[2][4], count;
        for (int t = 0; t < 4; ++t; @inner) { tile[1][t] = 10 * in[t]; if (t == 0) count = 0; }
        for (int t = 0; t < 4; ++t; @inner) {
          float own[] = {100, 200};
          float (*row)[4];
          row = tile + 1;
          *next(own) += t;
          @atomic count += 0.5f;
          @atomic *next(out) += pair(table) + pair(in) + pair(*row) + pair(own);
        }
        for (int t = 0; t < 4; ++t; @inner) if (t == 0) out[0] = count;
      }
    })";
  auto out = zeros<float>({2}, device());
  Program::from_source(source, {.language = Language::okl}, device())
      .kernel<const float*, float*>("spaces")(array({1.0F, 3.0F, 0.0F, 0.0F}, device()), out);
  EXPECT_EQ(out.to_vector(), std::vector({2.0F, 4 * (3 + 4 + 40 + 300) + 6.0F}));
}

}  // namespace
}  // namespace rill::test
