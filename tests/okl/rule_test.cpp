#include <gtest/gtest.h>

#include "okl/translation.hpp"
#include "support/checks.hpp"

namespace rill::test {
namespace {

std::string to_cuda(const std::string& text) {
  return detail::okl::Translation({"k.okl", text, "."}, detail::Dialect::cuda).text(0);
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int at = 0; at < count; ++at) all += text;
  return all;
}

TEST(OklRules, AreNamedWithTheirPlace) {
  const std::string outer = "for (int b = 0; b < n; ++b; @outer) ";
  const std::string inner = "for (int i = 0; i < 4; ++i; @inner) ";
  struct Case {
    std::string before;  ///< The place of the error is the start of the next line.
    std::string after;
    const char* rule;
  };
  const std::vector<Case> cases{
      {"", inner + "x[i] = 0;", "must be in an @outer"},
      {outer + inner, "for (int c = 0; c < 2; ++c; @outer);", "cannot be in an @inner"},
      {"int sum = 0;" + outer + "sum += b; x[0] =", "sum;", "out of an @outer loop"},
      {"const int first =", "x[0];" + outer + "x[b] = first;", "pointer to const"},
      {outer + "{ int c = 0; for (;;) {" + inner + "x[i] = c;" + inner, "c = 7; } }", "@shared or @exclusive"},
      {outer, "while (x[b]-- > 0)" + inner + ";", "both update memory"},
      {outer + "{", "int id = atomicAdd(x, 1);" + inner + "; }", "both update memory"},
      {outer + inner, "break;", "'break' cannot leave"},
      {outer + inner + "{", "@shared int s; }", "outside @inner"},
      {outer + "{ @shared int", "s[n]; }", "constants"},
      {outer + "{ @exclusive int e;", "e = 1; }", "only @inner loops"},
      {outer + "{ int sum = 0;" + inner + "sum += i; x[b] =", "sum; }", "@shared or @exclusive"},
      {outer + "for (int i = 0; i < 4; ++i; @inner(0))", "for (int j = 0; j < 2; ++j; @inner(0));", "axis 0"},
      {outer + "{" + inner + "; for (int", "j = 0; j < 2; ++j; @inner) { @barrier; } }", "shorter than a sibling"},
      {"for (int b = 0;", "b != n; ++b; @outer);", "<, <=, > or >="},
      {"for (int b = 0; b < n;", "b *= 2; @outer);", "++, --, += or -="},
      {"for (int b = 0; b < n; ++b;", "@outr);", "no attribute @outr"},
      {"", "if (x[0]) " + outer + ";", "arithmetic on the kernel's numbers"},
      {"int* m @dim(2, 2) = x;", "m(1) = 0;", "2 axes"},
      {outer + "{ x[0", "); }", "cannot close"},
      {"", "#include \"absent.h\"", "cannot find"},
      {"", "#error stop here", "stop here"},
      {"", "/* open", "never closed"}};
  for (const auto& [before, after, rule] : cases) {
    EXPECT_THROW_NAMING(to_cuda(fmt::format("@kernel void k(int n, int* x) {{{}\n{}\n}}", before, after)), CompileError,
                        "k.okl:2:1: ", rule);
  }
}

TEST(OklRules, BoundTheBlockAsPromised) {
  EXPECT_TRUE(mentions(to_cuda("@kernel void k(int n, int* x) { @max_inner_dims(64) for (int b = 0; b < 2; ++b; @outer)"
                               "for (int i = 0; i < n; ++i; @inner) x[i] = b; }"),
                       {"__launch_bounds__(64)"}));
}

TEST(OklRules, AllowAnEmptyPragma) {
  for (const std::string pragma : {"#pragma", "# pragma // none", "%:pragma"}) {
    const std::string_view kernel = "@kernel void k(int* x) { for (int b = 0; b < 1; ++b; @outer) x[b] = 7; }";
    EXPECT_TRUE(mentions(to_cuda(fmt::format("{0}\n{1}\n{0}", pragma, kernel)), {"x [ b ] = 7"}));
  }
}

TEST(OklRules, RefuseWhatWouldRunAway) {
  std::string doubling = "#define M0 " + repeated("x", 2000) + "\n";
  std::string chain = "#define M0 x\n";
  for (int at = 1; at < 300; ++at) {
    doubling += at < 60 ? fmt::format("#define M{0} M{1} M{1}\n", at, at - 1) : "";
    chain += fmt::format("#define M{} M{}\n", at, at - 1);
  }
  EXPECT_THROW_NAMING(to_cuda(doubling + "M59"), CompileError, "bytes of text");
  EXPECT_THROW_NAMING(to_cuda(chain + "M299"), CompileError, "200 deep");
  EXPECT_THROW_NAMING(to_cuda(repeated("(", 5000)), CompileError, "200 deep");
  EXPECT_THROW_NAMING(to_cuda("@kernel void k() {" + repeated("if (1) ", 500) + ";}"), CompileError, "200 deep");
  EXPECT_THROW_NAMING(to_cuda("#if " + repeated("!", 5000) + "1\n#endif"), CompileError, "400 operators");
  EXPECT_THROW_NAMING(to_cuda("#define N " + repeated("!", 5000) + "\n#if N 1\n#endif"), CompileError, "400 operators");
}

}  // namespace
}  // namespace rill::test
