#include <thread>

#include "mode_test.hpp"
#include "support/folder.hpp"

namespace {

OCCA_MODE_SUITE(OccaKernel, "Serial", "OpenMP", "CUDA", "OpenCL");

/// Sets y to 3 * a * x + 1 + step.by, where x may be null. Each kind of property gives it a part.
occa::kernel scale(const occa::device& device, occa::json props = {}) {
  props["defines/TWICE(v)"] = "(2 * (v))";
  props["defines/HALF"] = 0.5;
  props["headers"].asArray() += "struct Step { int by; };";
  props["compiler_flags"] =
      device.mode() == "CUDA" ? "-O3 -g -D ONE=1 -Xptxas -dlcm=ca -Xcompiler '-Wall -O2'" : "-DONE";
  return device.buildKernelFromString(R"(
    @kernel void scale(const int n, const double a, const Step step, const int* x, int* y) {
      for (int i = 0; i < n; ++i; @tile(4, @outer, @inner)) y[i] = (x ? TWICE(HALF) * 3 * a * x[i] : 0) + ONE + step.by;
    })",
                                      "scale", props);
}

struct Step {
  int by;
};

TEST_P(OccaKernel, TakesSlicesNumbersStructsAndNull) {
  const occa::kernel kernel = scale(device);
  const occa::memory all = ints({1, 2, 0, 0, 0});
  kernel(2U, 2.0F, Step{10}, all, all.slice(2, 1));  // It writes past the slice, as programs do.
  kernel(1L, 0, Step{0}, occa::null, all + 4);
  EXPECT_THAT(ints_of(all), ElementsAre(1, 2, 17, 23, 1));
}

TEST_P(OccaKernel, ServesSeveralThreads) {
  const occa::kernel kernel = scale(device);
  const occa::memory all = ints({0, 0, 0});
  {
    std::vector<std::jthread> threads;
    for (const int place : {0, 1, 2}) {
      threads.emplace_back([&, own = all + place] {
        for (int k = 1; k <= 200; ++k) kernel(1, 0, Step{k}, occa::null, own);
      });
    }
  }
  EXPECT_THAT(ints_of(all), ElementsAre(201, 201, 201));
}

TEST_P(OccaKernel, RefusesArgumentsThatDoNotFit) {
  const occa::kernel kernel = scale(device);
  const occa::memory y = ints({0});
  EXPECT_THAT([&] { kernel(1, 1, Step{}, y); }, Refuses("kernel_test.cpp:" + std::to_string(__LINE__)));
  EXPECT_THROW(kernel(1, 1, Step{}, y, y.cast(occa::dtype::float_)), occa::exception);
  kernel(1, 1, Step{}, y, y.cast(occa::dtype::byte));
  scale(device, {{"type_validation", false}})(1, 1, Step{}, y, y.cast(occa::dtype::float_));
  EXPECT_THAT(ints_of(y), ElementsAre(4));
  EXPECT_THAT([] { occa::kernel()(1); }, Refuses("kernel is not initialized"));
}

TEST_P(OccaKernel, KeepsPushedArguments) {
  occa::kernel kernel = scale(device);
  const occa::memory y = ints({0});
  kernel.pushArg(1);
  kernel.pushArg(1.0);
  kernel.pushArg(Step{4});
  kernel.pushArg(ints({2}));
  kernel.pushArg(y);
  kernel.run();
  EXPECT_THAT(ints_of(y), ElementsAre(11));
}

TEST_P(OccaKernel, WritesMemoryThatTheHostReads) {
  const occa::kernel kernel = scale(device);
  occa::memory x = ints({0}), y = ints({0}, pinned);
  int* const seen = y.ptr<int>();
  if (is_opencl()) {
    EXPECT_THAT([&] { kernel(1, 1, Step{}, x, y); }, Refuses("cannot take host memory"));
    return;
  }
  for (int round = 0; round < 10; ++round) {
    if (round == 5) device.setStream(device.createStream());
    x.copyFrom(&round);
    round % 2 == 0 ? kernel(1, 1, Step{}, x, y) : kernel(1, 1, Step{}, x.ptr<int>(), y);
    if (device.hasSeparateMemorySpace()) device.finish();
    ASSERT_EQ(*seen, 3 * round + 1);
  }
}

TEST(OccaBuild, DtypeFitsVectorsAndEitherSign) {
  const occa::kernel last = occa::buildKernelFromString(R"(
    @kernel void last(const double4* x, unsigned* y) {
      for (int i = 0; i < 1; ++i; @tile(1, @outer, @inner)) y[i] = x[i].w;
    })",
                                                        "last");
  const occa::memory y = occa::malloc<unsigned>(1);
  last(occa::malloc<double>(4, std::array{1.0, 2.0, 3.0, 4.0}.data()), y);
  EXPECT_THAT(ints_of(y), ElementsAre(4));
}

TEST(OccaBuild, RunsANativeFunctionOnTheProgramsOwnMemory) {
  std::array values{1, 2};
  const occa::kernel add = occa::buildKernelFromString(
      R"(extern "C" void add(const int& n, int* x) { for (int i = 0; i < n; ++i) x[i] += n; })", "add",
      {{"okl/enabled", false}});
  add(2, occa::wrapMemory(values.data(), 2));
  EXPECT_THAT(values, ElementsAre(3, 4));
}

TEST(OccaBuild, FindsFilesAndFlagsAsOccaDoes) {
  const rill::test::Folder folder;
  folder.write("far/v.h", "#define V (10 + W)");
  folder.write("okl/v.h", "#define V 0");
  folder.write("okl/k.okl",
               "#include \"v.h\"\n@kernel void k(int* x) { for (int i = 0; i < 1; ++i; @outer) x[i] = V; }");
  setenv("OCCA_KERNEL_PATH", (folder / "okl").c_str(), 1);
  occa::json props{{"compiler_flags", "-DW=1 -DW=2"}};
  props["okl/include_paths"].asArray() += "${OCCA_KERNEL_PATH}/../far";
  for (const char* name : {"k.okl", "$OCCA_KERNEL_PATH/k.okl"}) {
    const occa::memory x = occa::malloc<int>(1);
    occa::buildKernel(name, "k", props)(x);
    EXPECT_THAT(ints_of(x), ElementsAre(12));
  }
  unsetenv("OCCA_KERNEL_PATH");
}

TEST(OccaBuild, NamesWhatItCannotBuild) {
  EXPECT_THAT([] { occa::buildKernel("no such.okl", "k"); }, Refuses("no such.okl"));
  EXPECT_THROW(occa::buildKernelFromString("@kernel void k(int* x) {", "k"), occa::exception);
  EXPECT_THAT([] { scale(occa::host(), {{"functions/f", "0"}}); }, Refuses("'functions' is not supported"));
}

}  // namespace
