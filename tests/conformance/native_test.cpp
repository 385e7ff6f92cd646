#include "conformance/common.hpp"
#include "support/child.hpp"
#include "support/folder.hpp"

namespace rill::test {
namespace {

RILL_ADDRESS_SUITE(NativeKernels);

struct Pointers {
  const int* from;
  int* to;
};

// One thread does all the work, so that the same text serves every device.
constexpr const char* native_source = R"(
#include <cstdint>
struct Pointers { const int* from; int* to; };
KERNEL void shift(const int* from, int* to, std::int64_t count, int amount) {
  for (std::int64_t i = 0; i < count; ++i) to[i] = from[i] + amount;
}
extern "C" KERNEL void mixed(char a, double b, short c, bool d, float* out) { *out = a + b + c + d; }
namespace inner { KERNEL void follow(Pointers p) { *p.to += *p.from; } }
template <class T, int N> KERNEL void scale(T* x) { *x *= N; }
)";

BuildOptions options_for(Device device) {
  return {.defines = {{"KERNEL", device.kind() == "cuda" ? "__global__" : ""}}};
}

Program native_program(Device device) { return Program::from_source(native_source, options_for(device), device); }

auto shift_on(Device device) { return native_program(device).kernel<const int*, int*, std::int64_t, int>("shift"); }

TEST_P(NativeKernels, TakeArraysSlicesAndValuesOfEverySize) {
  const Program program = native_program(device());
  auto a = counting({4}, device());
  shift_on(device())({}, a.slice(0, 2), a.slice(2, 4), 2, 10);
  program.kernel<int*>("scale<int, 3>")({}, a.slice(1, 2));
  EXPECT_TRUE(holds(a, {0, 3, 10, 11}));
  auto out = zeros<float>({}, device());
  program.kernel<char, double, short, bool, float*>("mixed")({}, 1, 0.5, -300, true, out);
  EXPECT_EQ(out.item(), -297.5F);
}

TEST_P(NativeKernels, TakePartInDependenciesAndReplay) {
  const auto shift = shift_on(device());
  auto a = zeros<int>({4}, device()), b = zeros<int>({4}, device());
  const auto before = device().statistics().replayed_ops;
  int expected = 0;
  for (int step = 0; step < 1000 || (bakes() && step < 100'000 && device().statistics().replayed_ops == before);
       ++step) {
    shift({}, a, b, 4, step % 7);
    add_indices(Range{4}, a, b, 0);
    expected += step % 7;
  }
  EXPECT_TRUE(holds_only(a, expected));
  EXPECT_EQ(device().statistics().replayed_ops > before, bakes());
}

TEST_P(NativeKernels, WithRawPointersAreOrderedAgainstAllThatTheyCouldReach) {
  const auto follow = native_program(device()).kernel<Pointers>("inner::follow");
  auto from = array({1}, device()), to = array({0}, device());
  const Pointers pointers{address_of(from), address_of(to)};
  for (int step = 0; step < 10; ++step) {
    follow({}, pointers);
    add(from, 1);
    on_host([](View<int> view) { view[0] += 100; }, to);
  }
  EXPECT_EQ(to.item(), 1055);
}

TEST_P(NativeKernels, ThatListWhatTheyTouchWaitForNothingElse) {
  const auto follow = native_program(device()).kernel<Pointers>("inner::follow");
  auto from = array({1}, device()), to = array({0}, device()), other = array({0}, device());
  const Pointers pointers{address_of(from), address_of(to)};
  address_of(other);
  Gate gate;
  gate.hold(other);
  add(from, 1);
  follow({.touches = {reads(from), writes(to)}}, pointers);
  EXPECT_TRUE(becomes_ready(to.ready()));
  EXPECT_EQ(to.item(), 2);
}

TEST_P(NativeKernels, AreCheckedAgainstTheirSource) {
  const Program program = native_program(device());
  EXPECT_THROW_NAMING((program.kernel<const int*, int*>("shift")), CompileError,
                      "(const int32_t*, int32_t*, int64_t, int32_t)", "numbers", "native_test.cpp");
  EXPECT_THROW_NAMING((program.kernel<const int*, int*, int, int>("shift")), CompileError, "parameter 3");
  EXPECT_THROW_NAMING((program.kernel<const float*, int*, std::int64_t, int>("shift")), CompileError, "parameter 1");
  EXPECT_THROW_NAMING((program.kernel<const int*, const int*, std::int64_t, int>("shift")), CompileError,
                      "parameter 2");
  EXPECT_THROW_NAMING(program.kernel<int>("inner::follow"), CompileError, "struct of 16 bytes");
  EXPECT_NO_THROW((program.kernel<void*, int*, std::int64_t, int>("shift")));
  EXPECT_THROW_NAMING(program.kernel<>("shfit"), CompileError, "'shfit'", "inner::follow, mixed, shift");
}

TEST_P(NativeKernels, RefuseAWrongCallAndChangeNothing) {
  const auto shift = shift_on(device());
  auto a = counting({4}, device());
  EXPECT_THROW_NAMING(shift({}, a.slice(0, 4, 2), a, 2, 1), ShapeError, "shift", "argument 1", "native_test.cpp");
  EXPECT_THROW_NAMING(shift({.block = 2048}, a, a, 4, 1), ShapeError, "block is 2048 x 1 x 1");
  EXPECT_THROW_NAMING(shift({.block = {64, 32}}, a, a, 4, 1), ShapeError, "block is 64 x 32 x 1");
  EXPECT_THROW_NAMING(shift({.grid = -1}, a, a, 4, 1), ShapeError, "grid is -1");
  EXPECT_THROW_NAMING(shift({.shared_bytes = 1 << 20}, a, a, 4, 1), ShapeError, "1048576");
  auto far = counting({4}, other_device());
  EXPECT_THROW_NAMING(shift({}, far, far, 4, 1), DeviceError, device().name(), other_device().name());
  shift({.grid = 0}, a, a, 4, 1);
  EXPECT_TRUE(holds(a, count_up(4)));
}

TEST_P(NativeKernels, InFilesSayWhatIsWrongAndWhere) {
  const Folder folder;
  const auto build = [&](const std::string& path) {
    Program::from_file(path, options_for(device()), device()).kernel<>("f");
  };
  EXPECT_THROW_NAMING(build(folder / "missing.h"), CompileError, "missing.h", "No such file");
  EXPECT_THROW_NAMING(build(folder / ""), CompileError, "not a regular file");
  EXPECT_THROW_NAMING(build(folder.write("wide.h", std::string("\xff\xfeK\0", 4))), CompileError, "wide.h", "UTF-16");
  EXPECT_THROW_NAMING(build(folder.write("bad.h", "\n\nKERNEL void f() { oops; }")), CompileError,
                      device().kind() == "cuda" ? "bad.h(3)" : "bad.h:3", "oops");
  EXPECT_THROW_NAMING(Program::from_source("", {.defines = {{"A", "1\n2"}}}, device()), SettingError, "one line");
}

TEST_P(NativeKernels, InFilesBuildHoweverSavedAndAgainWhenAnIncludeChanges) {
  const Folder folder;
  const std::string path = folder.write(
      "it's \"here\"/main.h",
      "\xef\xbb\xbf#include \"near.h\"\r\n// \xc3\xa9\r\nKERNEL void f(int* x) { *x = NEAR + far + FLAG; }");
  folder.write("it's \"here\"/near.h", "\xef\xbb\xbf#include <far.h>\r\n#define NEAR 100");
  BuildOptions options = options_for(device());
  options.include_paths = {folder / "other folder"};
  options.flags = {"-DFLAG=20"};
  auto x = zeros<int>({}, device());
  for (const int far : {3, 4}) {
    folder.write("other folder/far.h", "constexpr int far = " + std::to_string(far) + ";");
    Program::from_file(path, options, device()).kernel<int*>("f")({}, x);
    EXPECT_EQ(x.item(), 120 + far);
  }
}

TEST_P(NativeKernels, OnAGpuTakeThreeAxesAndMuchSharedMemory) {
  if (device().kind() != "cuda") GTEST_SKIP() << "a C++ function is called once";
  const auto program = Program::from_source(R"(__global__ void reverse(int* out) {
      extern __shared__ int slots[];
      const int thread = (threadIdx.z * 4 + threadIdx.y) * 2 + threadIdx.x, block = (blockIdx.z * 3 + blockIdx.y) * 2 + blockIdx.x;
      slots[15000 + thread] = 64 * block + 63 - thread;
      __syncthreads();
      out[64 * block + thread] = slots[15063 - thread];
    })",
                                            {}, device());
  auto out = zeros<int>({24 * 64}, device());
  program.kernel<int*>("reverse")({.grid = {2, 3, 4}, .block = {2, 4, 8}, .shared_bytes = 63 << 10}, out);
  EXPECT_TRUE(holds(out, count_up(24 * 64)));
}

TEST_P(NativeKernels, ThatFaultFailEveryPendingFutureOfTheirDeviceAndNoOther) {
  if (!runs_with({"RILL_SEED=7"})) return;
  const bool gpu = device().kind() == "cuda";
  const auto program = Program::from_source(
      gpu ? "__global__ void stray(int* x) { x[1L << 40] = 1; }" : "void stray(int*) { throw 1; }", {}, device());
  const auto stray = program.kernel<int*>("stray");
  auto a = counting({2}, device()), b = counting({2}, device());
  auto far = counting({2}, other_device());
  const Promise<> never;
  after(never.future(), b);
  const auto held = b.fetch();
  stray({}, a);
  // Nobody waits for the kernel itself.
  ASSERT_TRUE(held.wait_for(patience));
  EXPECT_THROW_NAMING(held.get(), DeviceError, device().name(), "stray (native_test.cpp:");
  EXPECT_THROW_NAMING(a.ready().get(), DeviceError, "is lost");
  add(far, 1);
  EXPECT_TRUE(holds(far, {1, 2}));
  never.set_value();
  take_unread_failures();
}

}  // namespace
}  // namespace rill::test
