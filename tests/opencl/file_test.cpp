// Kernels that users write in OpenCL C.

#include "compile/line_map.hpp"
#include "conformance/common.hpp"
#include "support/folder.hpp"

namespace rill::test {
namespace {

RILL_SUITE_ON(OpenclFiles, "opencl:0");

struct Line {
  int slope;
  int offset;
};

constexpr const char* opencl_source = R"(
typedef short amount_t;
typedef struct { int slope, offset; } Line;
__kernel void shift(__global const int* from, __global int* to, amount_t amount) {
  to[get_global_id(0)] = from[get_global_id(0)] + amount;
}
__kernel void line(__constant char* x, __global int* y, Line line) { *y = line.slope * *x + line.offset; }
__kernel __attribute__((reqd_work_group_size(2, 4, 8))) void reverse(__local int* slots, __global int* out) {
  const int item = (get_local_id(2) * 4 + get_local_id(1)) * 2 + get_local_id(0);
  const int group = (get_group_id(2) * 3 + get_group_id(1)) * 2 + get_group_id(0);
  slots[item] = 64 * group + 63 - item;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[64 * group + item] = slots[63 - item];
}
__kernel void sample(sampler_t sampler) {}
)";

TEST_P(OpenclFiles, TakeConstantsFromAnArrayThatIsOverTheirLimit) {
  const auto line = Program::from_source(opencl_source, {}, device()).kernel<const std::int8_t*, int*, Line>("line");
  auto bytes = empty<std::int8_t>({64 << 20}, device());
  auto result = empty<int>({1}, device());
  bytes.slice(1001, 1002).copy_from(std::vector<std::int8_t>{3});
  line({}, bytes.slice(1001, 1002), result, Line{5, 7});
  EXPECT_EQ(result.item(), 22);
  EXPECT_THROW_NAMING(line({}, bytes, result, Line{}), ShapeError, "argument 1", "limit for constant memory");
}

TEST_P(OpenclFiles, TakeSlicesAtAnyOffsetAndKeepOrder) {
  const auto program = Program::from_source(opencl_source, {}, device());
  const auto shift = program.kernel<const int*, int*, short>("shift");
  auto a = counting({5}, device());
  add(a, 1);
  shift({.block = 2}, a.slice(1, 3), a.slice(3, 5), 10);
  const auto bytes = array<std::int8_t>({1, 2, 3, 4}, device());
  program.kernel<const std::int8_t*, int*, Line>("line")({}, bytes.slice(3, 4), a.slice(1, 2), Line{5, 7});
  EXPECT_TRUE(holds(a, {1, 27, 3, 12, 13}));

  EXPECT_THROW_NAMING((program.kernel<const int*, int*, int>("shift")), CompileError,
                      "(const int32_t*, int32_t*, int16_t)");
  EXPECT_THROW_NAMING(program.kernel<>("shfit"), CompileError, "'shfit'", "shift", "reverse");
  EXPECT_THROW_NAMING(program.kernel<int>("sample"), CompileError, "sampler_t");
  EXPECT_THROW_NAMING(shift({.block = 1 << 20}, a, a, 1), ShapeError, "block is 1048576 x 1 x 1", "from 1 to");
  EXPECT_THROW_NAMING(shift({.shared_bytes = 4}, a, a, 1), ShapeError, "room for 0");

  auto out = zeros<int>({24 * 64}, device());
  const auto reverse = program.kernel<int*>("reverse");
  reverse({.grid = {2, 3, 4}, .block = {2, 4, 8}, .shared_bytes = 256}, out);
  EXPECT_TRUE(holds(out, count_up(24 * 64)));
  reverse({.block = 64, .shared_bytes = 256}, out);
  EXPECT_THROW_NAMING(out.ready().get(), DeviceError, "reverse", "work-group of 64 x 1 x 1");
}

TEST_P(OpenclFiles, BuildHoweverSavedAndAgainWhenAnIncludeChanges) {
  const Folder folder;
  const std::string path = folder.write(
      "it's \"here\"/main.cl",
      "\xef\xbb\xbf#include \"near.h\"\r\n#include \"near.h\"\r\n/*\r\n#include \"near.h\"\r\n*/ // \xc3\xa9\r\n"
      "__kernel void f(__global int* x) { *x = near() + FAR + FLAG; }");
  folder.write("it's \"here\"/near.h",
               "\xef\xbb\xbf#pragma once\r\n#include <far.h>\r\nint near(void) { return 100; }");
  const BuildOptions options{.defines = {{"FLAG", "10 + 10"}}, .include_paths = {folder / "other folder"}};
  auto x = zeros<int>({}, device());
  for (const int far : {3, 4}) {
    folder.write("other folder/far.h", "#define FAR " + std::to_string(far));
    Program::from_file(path, options, device()).kernel<int*>("f")({}, x);
    EXPECT_EQ(x.item(), 120 + far);
  }
}

TEST(OpenclLogs, GetTheLinesThatADriverPassedOver) {
  EXPECT_EQ(detail::with_original_lines("<kernel>:1:2: a\n<kernel>:4:7: b\n<kernel>: c", "<kernel>",
                                        "#define A\n#line 8 \"a \\\"b.cl\"\n\noops"),
            "<kernel>:1:2: a\na \"b.cl:9:7: b\n<kernel>: c");
  EXPECT_EQ(detail::with_original_lines("<kernel>:3:1", "<kernel>", "#line 1 \"a.cl\"\n#line 70\noops"), "a.cl:70:1");
}

TEST_P(OpenclFiles, SayWhatIsWrongAndWhere) {
  const Folder folder;
  folder.write("empty.h", "\n\n\n");
  const std::string bad = folder.write("bad.cl", "#include \"empty.h\"\n\n__kernel void f() { oops; }");
  EXPECT_THROW_NAMING(Program::from_file(bad, {}, device()).kernel<>("f"), CompileError, "bad.cl:3", "oops");
  EXPECT_THROW_NAMING(Program::from_file(bad, {}, Device("cpu")), CompileError, "is OpenCL C", "takes C++");
  EXPECT_THROW_NAMING(Program::from_file(folder.write("k.cu", ""), {}, device()), CompileError, "is CUDA",
                      "takes OpenCL C");
}

}  // namespace
}  // namespace rill::test
