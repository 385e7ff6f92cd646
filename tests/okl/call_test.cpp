#include <gtest/gtest.h>

#include <rill/any_kernel.hpp>
#include <rill/array.hpp>

#include "support/checks.hpp"
#include "support/device_test.hpp"

namespace rill::test {
namespace {

Program adding(Device device) {
  return Program::from_source(R"(
      @kernel void add(const long n, const int step, const double scale, const int* in, int* out) {
        for (long i = 0; i < n; i += step; @tile(64, @outer, @inner)) out[i] += scale * in[i];
      })",
                              {.language = Language::okl}, device);
}

RILL_DEVICE_SUITE(OklCalls);

TEST_P(OklCalls, ConvertNumbersAndRefuseOtherMismatches) {
  const AnyKernel add = adding(device()).build_any("add").get();
  const auto in = counting({3}, device());
  auto out = zeros<int>({3}, device());
  auto reals = zeros<float>({3}, device());
  add(3U, true, 2.5F, in, out);
  add(short{2}, 1.0, -1, in, out);
  EXPECT_THROW_NAMING(add(3, 1, 1, in), Error, "add", "takes 5", "given 4");
  EXPECT_THROW_NAMING(add(3, 1, 1, reals, out), Error, "argument 4", "float*", "const int32_t*");
  EXPECT_THROW_NAMING(add(3, 1, 1, in, in), Error, "argument 5", "const int32_t*");
  EXPECT_THROW_NAMING(add(3, 1, in, in, out), Error, "argument 3", "double");
  EXPECT_THROW_NAMING(add(3, 0, 1, in, out), ShapeError, "step");
  EXPECT_THROW_NAMING(add(1L << 50, 1, 1, in, out), ShapeError, "@outer");
  add(0, 1, 1, nullptr, nullptr);
  add(-5, 1, 1, in, out);
  EXPECT_TRUE(holds(out, {0, 1, 5}));
}

TEST_P(OklCalls, NameTheKernelsAndTheirParametersInErrors) {
  EXPECT_EQ(adding(device()).kernel_names(), std::vector<std::string>{"add"});
  EXPECT_THROW_NAMING(adding(device()).kernel<int>("sum"), CompileError, "no kernel 'sum'", "add");
  EXPECT_THROW_NAMING(adding(device()).kernel<int>("add"), CompileError, "'add' takes (int64_t, int32_t, double");
  const auto wrong = Program::from_source("@kernel void f() {\nfor (int i = 0; i < 1; ++i; @outer) {\n\nmissing(i); }}",
                                          {.language = Language::okl}, device());
  EXPECT_THROW_NAMING(wrong.kernel<>("f"), CompileError, "missing",
                      device().kind() == "cuda" ? "source(4)" : "source:4");
}

TEST_P(OklCalls, TakePartInDependenciesAndReplay) {
  constexpr int size = 2000;
  const auto add = adding(device()).kernel<long, int, double, const int*, int*>("add");
  auto a = ones<int>({size}, device());
  auto b = zeros<int>({size}, device());
  const std::uint64_t before = device().statistics().replayed_ops;
  for (int turn = 1; turn <= 1000; ++turn) {
    a.fill(turn);
    add(size, 1, 2, a, b);
  }
  EXPECT_TRUE(holds_only(b, 1000 * 1001));
  EXPECT_EQ(device().statistics().replayed_ops > before, bakes());
}

TEST_P(OklCalls, ReadOnlyWhatASlowKernelBeforeThemHasFinished) {
  const auto program = Program::from_source(R"(
      @kernel void step(const unsigned zero, const int* first, const int* in, int* out) {
        const int gain = first[0] == in[3];
        for (int i = 0; i < 4; ++i; @tile(2, @outer, @inner)) {
          unsigned hash = in[i];
          for (int turn = 0; turn < 2000; ++turn) hash = (hash ^ (hash >> 7)) * 31 + 1;
          out[i] = in[i] + gain + (hash & zero);
        }
      })",
                                            {.language = Language::okl}, device());
  const auto step = program.kernel<unsigned, const int*, const int*, int*>("step");
  auto a = zeros<int>({4}, device()), b = zeros<int>({4}, device());
  constexpr int rounds = 20, turns = 50;
  for (int round = 0; round < rounds; ++round, sync()) {
    for (int turn = 0; turn < turns; ++turn) step(0U, a, a, b), step(0U, b, b, a);
  }
  EXPECT_TRUE(holds_only(a, 2 * rounds * turns));
}

TEST_P(OklCalls, ReachAllOfAnArrayThatTheyPointInto) {
  const AnyKernel add = adding(device()).build_any("add").get();
  auto bytes = array(std::vector{std::byte{1}, {}, {}, {}, std::byte{5}, {}, {}, {}}, device());
  const Slice<std::byte> whole = bytes;
  add(1, 1, 2, AnyArgument::inside(whole, 0), AnyArgument::inside(whole, 4, ElementKind::of<int>()));
  add(0, 1, 2, 0, AnyArgument::inside(whole, 4, ElementKind::of<unsigned>()));
  EXPECT_THROW_NAMING(add(1, 1, 2, nullptr, AnyArgument::inside(whole, 4, ElementKind::of<float>())), Error, "float*");
  EXPECT_THROW_NAMING(add(1, 1, 2, nullptr, AnyArgument::inside(whole, 9)), ShapeError, "9 bytes", "8");
  EXPECT_EQ(bytes.to_vector()[4], std::byte{7});
}

TEST(OklOnTheHost, KeepsTheOrderOfIterationsThatDependOnEachOther) {
  const Device cpu("cpu");
  const auto program = Program::from_source(R"(
      void put(int* to, int value) { *to = value; }
      @kernel void scan(const int gap, int* x, int* y) {
        for (int b = 0; b < 1; ++b; @outer) {
          int own[64] = {1};
          int end = 2;
          for (int t = 1; t < 64; ++t; @inner) { int sum = x[t] + x[t - gap]; put(x + t, sum); }
          for (int t = 1; t < 64; ++t; @inner) { int* p = own; p[t] = p[t - gap] + 1; }
          for (int t = 0; t < 64; ++t; @inner) if (t < end) { y[t] = own[t]; ++end; }
        }
      })",
                                            {.language = Language::okl}, cpu);
  auto x = ones<int>({64}, cpu);
  auto y = zeros<int>({64}, cpu);
  program.kernel<int, int*, int*>("scan")(1, x, y);
  EXPECT_TRUE(holds(x, count_up(64, 1)));
  EXPECT_TRUE(holds(y, count_up(64, 1)));
}

TEST(OklOnTheHost, VisitsEachPointOfWideTilesOnce) {
  const Device cpu("cpu");
  const auto program = Program::from_source(R"(
      @kernel void mark(int* x) {
        for (int k = 0; k < 3; ++k; @tile(2, @outer, @inner))
          for (int j = 4; j >= 0; --j; @tile(2, @outer, @inner))
            for (int i = 0; i < 602; i += 2; @tile(3, @outer, @inner)) x[301 * (5 * k + j) + i / 2] += 1;
      })",
                                            {.language = Language::okl}, cpu);
  auto x = zeros<int>({3, 5, 301}, cpu);
  program.kernel<int*>("mark")(x);
  EXPECT_TRUE(holds_only(x, 1));
}

TEST_P(OklCalls, VisitEachPointOfJoinedTilesOnce) {
  const auto program = Program::from_source(R"(
      @kernel void mark(int n, int* x) {
        for (int i = 0; i < n; ++i; @tile(3, @outer, @inner)) x[i] += 1;
        for (int i = 2 * n - 1; i >= 0; i -= 2; @tile(5, @outer, @inner)) x[i / 2] += 10;
        for (int i = 0; i < n - 1; ++i; @tile(4, @outer, @inner, check=false)) x[i] += 100;
        for (int first = 0; first < n; first += 7; @outer)
          for (int i = first; i < first + 7; ++i; @inner)
            if (i < n) x[i] += 1000;
      })",
                                            {.language = Language::okl}, device());
  constexpr int count = 100'003;
  auto x = zeros<int>({count + 2}, device());
  program.kernel<int, int*>("mark")(count, x);
  EXPECT_TRUE(holds_only(x.slice(0, count), 1111));
  EXPECT_TRUE(holds(x.slice(count, count + 2), {100, 0}));
}

TEST_P(OklCalls, KeepTheBlocksOfASourceThatNamesItsThreads) {
  if (device().kind() != "cuda" && device().kind() != "opencl") GTEST_SKIP() << "only a GPU's languages name threads";
  const std::string kernel = R"(
      @kernel void mark(int n, int* x) {
        for (int i = 0; i < n; ++i; @tile(4, @outer, @inner)) x[i] = block() - i / 4;
      })";
  for (const char* block :
       {"int block() { return blockIdx.x; }", R"okl(@directive("#define block() blockIdx.x"))okl"}) {
    auto x = ones<int>({100'003}, device());
    Program::from_source(block + kernel, {.language = Language::okl}, device()).kernel<int, int*>("mark")(100'003, x);
    EXPECT_TRUE(holds_only(x, 0)) << block;
  }
}

TEST(OklOnTheHost, KeepsTheThreadsOfTilesThatHaveExclusives) {
  const Device cpu("cpu");
  const auto program = Program::from_source(R"(
      @kernel void count(int* x) {
        for (int b = 0; b < 1; ++b; @outer) {
          @exclusive int visits = 0;
          for (int j = 0; j < 4; ++j; @tile(2, @outer, @inner))
            for (int i = 0; i < 6; ++i; @tile(2, @outer, @inner)) ++visits;
          for (int j = 0; j < 2; ++j; @inner)
            for (int i = 0; i < 2; ++i; @inner) x[2 * j + i] = visits;
        }
      })",
                                            {.language = Language::okl}, cpu);
  auto x = zeros<int>({4}, cpu);
  program.kernel<int*>("count")(x);
  EXPECT_TRUE(holds_only(x, 6));
}

TEST(OklOnTheHost, EndsAllBlocksAtAReturn) {
  const Device cpu("cpu");
  const auto program = Program::from_source(R"(
      @kernel void count(int* x) {
        for (int i = 0; i < 1000000; ++i; @tile(16, @outer, @inner)) {
          if (i == 20) return;
          @atomic ++x[0];
        }
      })",
                                            {.language = Language::okl}, cpu);
  auto x = zeros<int>({1}, cpu);
  program.kernel<int*>("count")(x);
  EXPECT_TRUE(holds(x, {20}));
}

}  // namespace
}  // namespace rill::test
