// NVRTC needs no GPU, so programs run here on a device that compiles their kernels as CUDA, and launches nothing.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#ifdef RILL_CUDA

#include <atomic>
#include <cstdlib>
#include <rill/rill.hpp>

#include "backend/cuda/nvrtc.hpp"
#include "runtime/engine.hpp"
#include "runtime/process.hpp"

namespace rill::detail {
namespace {

using testing::HasSubstr;

class CompilingBackend final : public Backend {
 public:
  CompilingBackend(int architecture, std::atomic<int>& compiled)
      : Backend({"NVRTC", std::uint64_t{1} << 40},
                {.dialect = Dialect::cuda, .vector_bytes = 16, .bytes_per_second = 1}),
        architecture_(architecture),
        compiled_(compiled) {}

  /// Only the first bytes are there; nothing but the host functions of gather reads them.
  std::shared_ptr<void> allocate(Space /*space*/, std::size_t /*size_bytes*/) override {
    return {std::calloc(1 << 20, 1), std::free};
  }

  std::unique_ptr<Code> compile(const KernelSource& source) override {
    EXPECT_THAT(nvrtc_.compile(source, architecture_),
                testing::AllOf(testing::StartsWith("\177ELF"), HasSubstr(source.entry)));
    ++compiled_;
    return std::make_unique<Code>();
  }

  void run(int /*lane*/, const Command& /*command*/, const std::byte* /*arguments*/) override {}
  void wait(int /*lane*/, Point /*point*/) override {}
  void mark(Point /*point*/) override {}
  bool reached(Point /*point*/) override { return true; }
  void synchronize(Point /*point*/) override {}

 private:
  cuda::Nvrtc nvrtc_{99};
  int architecture_;
  std::atomic<int>& compiled_;
};

class GeneratedCuda : public testing::Test {
 protected:
  void SetUp() override {
    try {
      static_cast<void>(cuda::Nvrtc(99));
    } catch (const DeviceError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  /// A fused kernel may still be compiling in the background, and will count itself here.
  void TearDown() override { settle(); }

  Device gpu(int architecture = 90) {
    return Device(add_engine(
        std::make_unique<Engine>("nvrtc", "nvrtc", std::make_unique<CompilingBackend>(architecture, compiled_))));
  }

  /// Throws what did not compile.
  int kernels_compiled() {
    sync();
    settle();
    return compiled_;
  }

 private:
  std::atomic<int> compiled_{0};
};

RILL_SHARED(struct Fields {
  View<float, 2> u;
  View<const double> v;
  View<std::int64_t> counts;
});

RILL_KERNEL(everything, (Index<2> i, Fields f), {
  const double x = f.v[i[0]];
  f.u[i] = std::exp(f.u[i]) + std::sqrt(2) + std::pow(f.u(0, 1), 2) + std::fma(x, x, 1) + std::abs(i[1]) + sinf(1.0f);
  f.u[i] += std::isnan(x) ? INFINITY : std::max(NAN, std::numeric_limits<float>::infinity());
  atomic_add(f.u[i], std::clamp(1.0f, 0.0f, static_cast<float>(HUGE_VAL)));
  atomic_max(f.u[i], atomic_exchange(f.u[i], 1.0f));
  atomic_min(f.counts[0], atomic_max(f.counts[1], atomic_and(f.counts[2], atomic_xor(f.counts[3], 1))));
  atomic_add(f.counts[0], atomic_or(f.counts[1], std::lround(x)));
});

int only_on_the_host() { return 1; }
RILL_KERNEL(broken, (std::int64_t i, View<int> out), { out[i] = only_on_the_host(); });

RILL_KERNEL(square, (std::int64_t i, View<const double> x), { return x[i] * x[i]; });

struct alignas(64) Wide {
  std::array<char, 64> bytes;
};

template <class T>
void copy_in_each_layout(Device device) {
  Array<T> a = empty<T>({1024, 1024}, device);
  Array<T> b = empty<T>({1024, 1024}, device);
  for (const Slice<T>& from : {Slice<T>(b), b.transpose(), b.select(0, 0), b.slice_axis(1, 0, 1)}) {
    copy(from, a);
    flush();
  }
}

template <class T>
void reduce_in_each_way(Device device) {
  Array<T> a = empty<T>({1024, 1024}, device);
  for (const std::optional<int> axis : {std::optional<int>(), {0}}) {
    const auto total = sum(a, axis);
    const auto place = argmax(abs(a), axis);
    const auto sums = cumsum(a, axis);
    flush();
  }
}

TEST_F(GeneratedCuda, CopiesCompileForEveryElementSizeAndLayout) {
  const Device device = gpu();
  copy_in_each_layout<char>(device);
  copy_in_each_layout<std::array<char, 3>>(device);
  copy_in_each_layout<std::complex<float>>(device);
  copy_in_each_layout<Wide>(device);
  EXPECT_EQ(kernels_compiled(), 16);
}

TEST_F(GeneratedCuda, ReductionsAndScansCompile) {
  const Device device = gpu();
  reduce_in_each_way<std::int8_t>(device);
  reduce_in_each_way<float>(device);
  reduce_in_each_way<std::complex<double>>(device);
  const auto x = empty<double>({100'000}, device);
  square.max(Range{x.size()}.first(sum(x > 0.0)), x);
  EXPECT_GE(kernels_compiled(), 20);
}

TEST_F(GeneratedCuda, ArrayMathsCompiles) {
  const Device device = gpu();
  const auto n = arange<std::int16_t>(1000, device);
  const auto x = random<float>({1000}, 1, device);
  const auto z = atanh(x * std::complex(1.0F, 2.0F)) / pow(sqrt(cast<std::complex<float>>(x)), x);
  auto m = where(n < cast<unsigned>(x) || isnan(z), n / n << n % n, ~n);  // NOLINT(misc-redundant-expression)
  scatter_add(m, n, gather(n, n));
  EXPECT_GE(kernels_compiled(), 3);
}

TEST_F(GeneratedCuda, WideIndicesAndOlderArchitecturesCompile) {
  any(empty<bool>({std::int64_t{1} << 33}, gpu()));
  sum(ones<float>({100}, gpu(75)));
  EXPECT_GE(kernels_compiled(), 3);
}

TEST_F(GeneratedCuda, MathsAtomicsAndStructsOfViewsCompile) {
  const Device device = gpu();
  auto u = empty<float>({4, 4}, device);
  auto counts = empty<std::int64_t>({2}, device);
  everything(Range{4, 4}, Fields{u, empty<double>({4}, device), counts});
  EXPECT_EQ(kernels_compiled(), 1);
}

TEST_F(GeneratedCuda, AnErrorNamesTheUsersFileAndLine) {
  broken(Range{1}, empty<int>({1}, gpu()));
  const std::string place = "generated_cuda_test.cpp(" + std::to_string(rill_text_broken.body.site.line) + ")";
  EXPECT_THAT([] { sync(); }, testing::ThrowsMessage<CompileError>(HasSubstr(place)));
}

}  // namespace
}  // namespace rill::detail

#else

TEST(GeneratedCuda, Compiles) { GTEST_SKIP() << "built without CUDA"; }

#endif
