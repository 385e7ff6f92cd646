#include "clc/clc.hpp"
#include "conformance/common.hpp"

namespace rill::test {
namespace {

std::string translate(const std::string& before, const std::string& body, detail::clc::Features features = {}) {
  const std::string source = "#line 7 \"mine.cpp\"\n" + before + "\n__global__ void f(float* x) { " + body + " }";
  return detail::clc::translate(source, {"f"}, features).text;
}

TEST(OpenclRefusal, NamesTheConstructAndItsPlace) {
  const std::vector<std::array<const char*, 3>> cases{
      {"int g(int n) { return n > 0 ? g(n - 1) : 0; }", "*x = g(*x);", "recursion"},
      {"int counter = 0;", "*x = counter;", "global or static variables"},
      {"", "static int calls; ++calls;", "global or static variables"},
      {"struct S { virtual int g() { return 1; } };", "S s;", "virtual function"},
      {"struct S { ~S() {} };", "S s;", "destructor"},
      {"struct S { int n; S(const S& s) : n(s.n + 1) {} };", "S* s;", "copy constructor"},
      {"struct A { int n; }; struct B : A {};", "B b;", "base class"},
      {"struct S { int n : 3; };", "S s;", "bit-fields"},
      {"struct __attribute__((packed)) S { int n; };", "", "packed"},
      {"template <class T> int g() { return 1; } template <> int g<int>() { return 2; }", "*x = g<int>();",
       "specialisation"},
      {"float g(float);", "*x = g(1);", "no definition"},
      {"", "float (*g)(float);", "pointers to functions"},
      {"", "long double y = *x;", "long double"},
      {"", "*x = *new float;", "'new'"},
      {"", "throw 1;", "'throw'"},
      {"", "*x = erfinv(*x);", "'erfinv' is not declared"},
      {"", "float own[4]; float* p = *x > 0 ? own : x;", "both __private and __global"},
      {"", "float own[int(*x)];", "constant"},
      {"", "const float* p = x; *p = 1;", "cannot change"}};
  for (const auto& [before, body, word] : cases) {
    EXPECT_THROW_NAMING(translate(before, body), CompileError, "mine.cpp:", word) << before << body;
  }
}

TEST(OpenclRefusal, SparesWhatNoKernelUses) {
  EXPECT_TRUE(
      mentions(translate("int counter; double g() { throw 1.0; }", "*x = 0.5;", {.doubles = false}), {"0x1p-1f"}));
}

TEST(OpenclRefusal, NamesWhatTheDeviceLacksInsteadOfNarrowing) {
  EXPECT_TRUE(mentions(translate("", "*x *= 0.1;"), {"cl_khr_fp64 : enable"}));
  EXPECT_THROW_NAMING(translate("", "*x *= 0.1;", {.doubles = false}), CompileError, "mine.cpp:8", "double",
                      "cl_khr_fp64");
  EXPECT_THROW_NAMING(
      translate("__builtin long atom_add(long*, long);", "atom_add((long*)x, 1);", {.wide_atomics = false}),
      CompileError, "atomics of 8 bytes");
}

TEST(OpenclRefusal, ComesQuicklyForAbsurdNesting) {
  EXPECT_THROW_NAMING(translate("", "*x = " + std::string(100'000, '!') + "1;"), CompileError, "nest more than");
  EXPECT_THROW_NAMING(translate("template <int N> int g() { return g<N + 1>(); }", "*x = g<0>();"), CompileError,
                      "nest more than");
}

}  // namespace
}  // namespace rill::test
