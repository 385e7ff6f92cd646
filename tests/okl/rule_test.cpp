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
      {"const int first = *(", "x + 2);" + outer + "x[b] = first;", "may write"},
      {"const int* p = x; const int first =", "p[0];" + outer + "x[b] = first;", "may write"},
      {"int* y = x + n;" + outer + "x[b] = y[b];", "std::swap(x, y);", "arithmetic on the kernel's numbers"},
      {outer + "{ int c = 0; for (;;) {" + inner + "x[i] = c;" + inner, "c = 7; } }", "@shared or @exclusive"},
      {outer, "while (x[b]-- > 0)" + inner + ";", "both update memory"},
      {outer + "{", "int id = atomicAdd(x, 1);" + inner + "; }", "both update memory"},
      {outer + inner, "break;", "'break' cannot leave"},
      {outer + inner + "{", "@shared int s; }", "outside @inner"},
      {outer + "{ @shared int", "s[n]; }", "constants"},
      {outer + "{ @exclusive int e;", "e = 1; }", "only @inner loops"},
      {outer + "{ int c = 0;" + inner + "if (x[i]) c = i; x[b] =", "c; }", "@shared or @exclusive"},
      {outer + "{ int c = 0;" + inner + "{ if (x[i]) continue; c = i; } x[b] =", "c; }", "@shared or @exclusive"},
      {outer + "{ int sum = 0;" + inner + "sum += i; x[b] =", "sum; }", "@shared or @exclusive"},
      {outer + "{ int c = 0; for (;;) {" + inner, "c = 2 * (c + 1); } }", "@shared or @exclusive"},
      {outer + "for (int i = 0; i < 4; ++i; @inner(0))", "for (int j = 0; j < 2; ++j; @inner(0));", "axis 0"},
      {outer + "{" + inner + "; for (int", "j = 0; j < 2; ++j; @inner) { @barrier; } }", "shorter than a sibling"},
      {"for (int b = 0;", "b != n; ++b; @outer);", "<, <=, > or >="},
      {"for (int b = 0; b < n;", "b *= 2; @outer);", "++, --, += or -="},
      {"for (int b = 0; b < n; ++b;", "@outr);", "no attribute @outr"},
      {"", "if (x[0]) " + outer + ";", "arithmetic on the kernel's numbers"},
      {"int* m @dim(2, 2) = x;", "m(1) = 0;", "2 axes"},
      {outer + "{ x[0", "); }", "cannot close"},
      {"", "#include \"absent.h\"", "cannot find"},
      {"", "#if 1 / 0\n#endif", "1 / 0"},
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

TEST(OklRules, JoinOnlyBlocksThatNoThreadCanTellApart) {
  const auto traits = [](const std::string& body, const std::string& helpers = "") {
    const detail::okl::Translation translation({"k.okl", helpers + "@kernel void k(int n, int* x) {" + body + "}", "."},
                                               detail::Dialect::cuda);
    const detail::okl::Nest& nest = translation.launches(0).nests.at(0);
    return std::string(nest.may_join ? "joined" : "kept") + (nest.is_loop_free ? "" : ", loops");
  };
  const std::string tile = "for (int i = 0; i < n; ++i; @tile(16, @outer, @inner)) ";
  const std::string outer = "for (int b = 0; b < n; ++b; @outer) ";
  EXPECT_EQ(traits(tile + "x[i] = 1;"), "joined");
  EXPECT_EQ(traits(tile + "while (x[i] > 1) x[i] /= 2;"), "joined, loops");
  EXPECT_EQ(traits(tile + "x[i] = f(i);", "int f(int i) { while (i > 1) i /= 2; return i; }"), "joined, loops");
  EXPECT_EQ(traits(tile + "x[i] = __shfl_down_sync(~0U, i, 1);"), "kept");
  EXPECT_EQ(traits(outer + "for (int i = 0; i < 4; ++i; @inner) { x[4 * b + i] = 1; @barrier; }"), "kept");
  EXPECT_EQ(traits(outer + "{ x[b] = 0; for (int i = 0; i < 4; ++i; @inner) x[n + 4 * b + i] = 1; }"), "kept");
  EXPECT_EQ(traits(outer + "for (int i = 0; i < x[b]; ++i; @inner) x[n + 999 * b + i] = 1;"), "kept, loops");
}

TEST(OklRules, LetOnlyKernelsStartEarlyWhoseLoadsStayBehindTheWait) {
  const auto starts_early = [](const std::string& in, const std::string& value, std::vector<std::string> options = {}) {
    const std::string text = "@kernel void k(" + in +
                             ", int* x) { for (int i = 0; i < 9; ++i; @tile(4, @outer, @inner)) x[i] = " + value +
                             "; }";
    const auto source =
        detail::okl::Translation({"k.okl", text, ".", std::move(options)}, detail::Dialect::cuda).native_source(0);
    EXPECT_EQ(source.text.contains("{rill::kernel::wait_for_earlier_kernels();"), source.waits_first);
    return source.waits_first;
  };
  EXPECT_TRUE(starts_early("const int* in", "in[i]"));
  EXPECT_FALSE(starts_early("@restrict const int* in", "in[i]"));
  EXPECT_FALSE(starts_early("const int* __restrict in", "in[i]"));
  EXPECT_FALSE(starts_early("const int* in", "__ldg(in + i)"));
  EXPECT_FALSE(starts_early("const int* in", "in[i]", {"--restrict"}));
}

TEST(OklRules, SeeWhatAMemberFunctionChanges) {
  const std::string start =
      "struct Sum { int s; int get() { int t = s; return t; } void add(int v) { s += v; } };"
      "@kernel void k(int* x) { Sum sum{};";
  const std::string outer = "for (int b = 0; b < 1; ++b; @outer) ";
  const std::string inner = "for (int i = 0; i < 4; ++i; @inner) ";
  EXPECT_TRUE(mentions(to_cuda(start + outer + "{" + inner + "x[i] = sum.get(); x[4] = sum.s; } }"), {"sum . get"}));
  EXPECT_THROW_NAMING(to_cuda(start + outer + "{" + inner + "sum.add(i); x[4] = sum.s; } }"), CompileError,
                      "'sum' carries");
  EXPECT_THROW_NAMING(to_cuda(start + "sum.add(1);" + outer + "x[b] = sum.s; }"), CompileError, "arithmetic on");
}

TEST(OklRules, SeeWhatAFunctionAssignsByReference) {
  const std::string start =
      "void take(int& to, int* from, int n) { to = *from += n; } @kernel void k(int* x) {"
      "for (int b = 0; b < 1; ++b; @outer) { int v = 0, n = 2;";
  const std::string loop = "for (int i = 0; i < 4; ++i; @inner) take(v, x + i, n);";
  EXPECT_TRUE(mentions(to_cuda(start + loop + "x[4] = n; } }"), {"take"}));
  EXPECT_THROW_NAMING(to_cuda(start + loop + "x[4] = v; } }"), CompileError, "'v' carries");
  EXPECT_THROW_NAMING(to_cuda(start + "take(v, x, n);" + loop + "} }"), CompileError, "both update memory");
}

TEST(OklRules, LetOnlyInnermostLoopsAssignAnExclusiveOnTheCpu) {
  const std::string text =
      "@kernel void k(int* x) { for (int b = 0; b < 1; ++b; @outer) { @exclusive int e;"
      "for (int j = 0; j < 2; ++j; @inner) { e = j; for (int i = 0; i < 4; ++i; @inner) x[4 * j + i] = e; } } }";
  EXPECT_TRUE(mentions(to_cuda(text), {"e = j"}));
  EXPECT_THROW_NAMING(detail::okl::Translation({"k.okl", text, "."}, detail::Dialect::host).text(0), CompileError,
                      "'e' is @exclusive", "innermost");
}

TEST(OklRules, AllowAnEmptyPragma) {
  for (const std::string pragma : {"#pragma", "# pragma // none", "%:pragma"}) {
    const std::string_view kernel = "@kernel void k(int* x) { for (int b = 0; b < 1; ++b; @outer) x[b] = 7; }";
    EXPECT_TRUE(mentions(to_cuda(fmt::format("{0}\n{1}\n{0}", pragma, kernel)), {"x [ b ] = 7"}));
  }
}

/// What a kernel with that body becomes.
std::string with_body(const std::string& body) {
  return to_cuda("@kernel void k(int* x) { for (int b = 0; b < 1; ++b; @outer) {\n" + body + "\n} }");
}

TEST(OklAtomics, AreLockedWhereOneUpdateDoesNotCoverThem) {
  const auto updates = [](const std::string& body) {
    return with_body("for (int i = 0; i < 4; ++i; @inner) { int slot; " + body + "}").contains("atomic (");
  };
  EXPECT_TRUE(updates("@atomic { x[0] += 1; }"));
  EXPECT_TRUE(updates("@atomic x[slot++] += 1;"));
  EXPECT_FALSE(updates("@atomic { slot = x[0]++; }"));
  EXPECT_FALSE(updates("@atomic slot = x[0]++;"));
  EXPECT_FALSE(updates("@atomic { x[0] += 1; } @atomic { x[0] += 1; x[1] += 1; }"));
}

TEST(OklPreprocessor, ComputesConditionsAsCDoesAndTakesReals) {
  for (const std::string condition : {"true", "!false and not ABSENT", "0.5 > 0.2", "1e+06 > 100", "-0.5f < 0",
                                      "0b11 == 3", "(1 == 1) != 2", "(6 & 3) - 4 < 0", "-1 > 0u", "1 || 1 / 0",
                                      "65536 * 65536 == (1 < 2) << 32", "'A' == '\\x41' && '\\n' == 10 && !'\\0'",
                                      "1.0L > 0", "(-9223372036854775807 - 1) % -1 == 0", "defined(__OKL__)"}) {
    EXPECT_TRUE(mentions(with_body(fmt::format("#if !({0})\nno;\n#elif {0}\nyes;\n#endif", condition)), {"yes"}))
        << condition;
  }
  EXPECT_TRUE(mentions(with_body("#if 0\n#elifndef __OKL__\n#elifdef __OKL__\nyes;\n#endif"), {"yes"}));
}

TEST(OklPreprocessor, KeepsEachKindOfNumberWhole) {
  EXPECT_TRUE(mentions(with_body("x[0] = 0b101u + 1'000 + 0x1.8p-3f + 0xb1; // it's"),
                       {"0x5u + 1000 + 1.8750000000000000e-01f + 0xb1"}));
}

TEST(OklPreprocessor, KnowsTheFileACounterAndWhatCanBeIncluded) {
  EXPECT_TRUE(mentions(with_body("#define HERE __FILE__\nf(HERE, __COUNTER__, __COUNTER__, __LINE__);"),
                       {R"(f ( "k.okl" , 0 , 1 , 3 ))"}));
  EXPECT_TRUE(
      mentions(with_body("#if defined(__has_include) && __has_include(<cmath>) && !__has_include( \"a/no.h\" )\n"
                         "yes;\n#endif"),
               {"yes"}));
  EXPECT_THROW_NAMING(with_body("#if __has_include(cmath)\n#endif"), CompileError, "k.okl:2", "in quotes");
}

TEST(OklPreprocessor, TakesPragmasAmongArgumentsAndBeforeAttributes) {
  const std::string call = "#define SAME(a) a\nSAME(\n";
  EXPECT_TRUE(mentions(with_body(call + "#pragma unroll 2\nfor (int i = 0; i < 4; ++i) x[i] = 0;)"),
                       {"#pragma unroll 2", "x [ i ] = 0"}));
  EXPECT_THROW_NAMING(with_body(call + "#ifdef A\n#endif\n)"), CompileError, "among a macro's arguments");
  EXPECT_TRUE(mentions(with_body("# pragma occa attributes @shared\nint s[2];"), {"__shared__"}));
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
  EXPECT_THROW_NAMING(to_cuda("#if " + repeated("!", 5000) + "1\n#endif"), CompileError, "ill formed");
  EXPECT_THROW_NAMING(to_cuda("#if " + repeated("1 ? 1 : ", 5000) + "1\n#endif"), CompileError, "ill formed");
}

}  // namespace
}  // namespace rill::test
