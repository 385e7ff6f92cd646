#include "conformance/common.hpp"

#if RILL_NVCC

#include <rill/cuda.hpp>

#include "conformance/nvcc_kernels.hpp"
#include "support/child.hpp"

namespace rill::test {
namespace {

using RuntimeApi = DeviceTest;
INSTANTIATE_TEST_SUITE_P(On, RuntimeApi, ::testing::Values("cuda:0"), DeviceTest::instance_name);

/// What nvcc_spin waits for. It is set at the latest when it is destroyed.
class PinnedFlag {
 public:
  PinnedFlag() {
    EXPECT_EQ(cudaHostAlloc(reinterpret_cast<void**>(&flag_), sizeof(int), 0), cudaSuccess);
    *flag_ = 0;
  }
  PinnedFlag(const PinnedFlag&) = delete;
  PinnedFlag& operator=(const PinnedFlag&) = delete;
  ~PinnedFlag() {
    set();
    cudaFreeHost(flag_);
  }

  const int* get() const { return flag_; }
  void set() { *static_cast<volatile int*>(flag_) = 1; }

  void spin_on(cudaStream_t stream) {
    void* arguments[] = {static_cast<void*>(&flag_)};
    EXPECT_EQ(cudaLaunchKernel(reinterpret_cast<const void*>(nvcc_spin), 1, 1, arguments, 0, stream), cudaSuccess);
  }

 private:
  int* flag_ = nullptr;
};

cudaStream_t new_runtime_stream() {
  cudaStream_t stream = nullptr;
  EXPECT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  return stream;
}

RILL_KERNEL(increment_slowly, (std::int64_t i, View<int> x, unsigned zero), {
  unsigned hash = x[i];
  for (int turn = 0; turn < 5000; ++turn) hash = (hash ^ (hash >> 7)) * 31 + 1;
  x[i] += 1 + static_cast<int>(hash & zero);
});

TEST_P(RuntimeApi, KernelsOfNvccDoNotStartEarlyInAGraphWhereOthersMay) {
  auto a = counting({4}, device()), b = zeros<int>({4}, device());
  const Graph graph = device().record([&] {
    add_indices(Range{4}, b, a, 0);
    increment_slowly(Range{4}, b, 0U);
    cuda::kernel(nvcc_add)(Launch{1, dim3(4)}, b, a, 0);
  });
  int steps = 0;
  for (const auto before = device().statistics().replayed_ops;
       steps < 10'000 && device().statistics().replayed_ops < before + 30; ++steps)
    graph.launch().get();
  EXPECT_LT(steps, 10'000);
  EXPECT_TRUE(holds(a, count_up(4, steps)));
}

TEST_P(RuntimeApi, KernelsOfNvccAreOrderedAndReplayed) {
  auto a = counting({4}, device()), b = zeros<int>({4}, device());
  const auto before = device().statistics().replayed_ops;
  int expected = 0;
  for (int step = 0; step < 1000 || (step < 100'000 && device().statistics().replayed_ops == before); ++step) {
    cuda::kernel(nvcc_add)(Launch{1, dim3(4)}, a, b, step % 3);
    add_indices(Range{4}, a, b, 0);
    expected += step % 3;
  }
  EXPECT_TRUE(holds(a, count_up(4, expected)));
  EXPECT_GT(device().statistics().replayed_ops, before);
}

TEST_P(RuntimeApi, KernelsOfNvccRefuseAWrongCall) {
  auto a = counting({4}, device());
  auto far = counting({4}, other_device());
  EXPECT_THROW_NAMING(cuda::kernel(nvcc_add)(Launch{1, 1025}, a, a, 1), ShapeError, "nvcc_add", "1025", "1024");
  EXPECT_THROW_NAMING(cuda::kernel(nvcc_add)(Launch{1, 4}, far, far, 1), DeviceError, "cuda device");
  EXPECT_THROW_NAMING(cuda::kernel(+[](int*) {})(Launch{}, a), DeviceError, "__global__");
}

TEST_P(RuntimeApi, ATaskGetsAStreamOfItsDevice) {
  auto a = counting({4}, device());
  cuda::task([](cudaStream_t stream, View<int> x) { EXPECT_EQ(cudaMemsetAsync(x.data(), 0, 8, stream), cudaSuccess); },
             a.slice(1, 3));
  add(a, 1);
  EXPECT_TRUE(holds(a, {1, 1, 1, 4}));
}

TEST_P(RuntimeApi, AWaitForOneStreamLeavesAnotherRunning) {
  const auto streams = device().streams("spinning", 2);
  auto a = counting({4}, device());
  // Loading a kernel waits for those that run.
  for (int warm = 0; warm < 2; ++warm) add.on(streams[1])(a, 1), sync();
  PinnedFlag flag;
  cuda::kernel(nvcc_spin).on(streams[0])({}, flag.get());
  add.on(streams[1])(a, 1);
  EXPECT_TRUE(becomes_ready(streams[1].ready()));
  EXPECT_FALSE(streams[0].ready().ready());
  flag.set();
  streams[0].sync();
}

TEST_P(RuntimeApi, WhenDoneWaitsForStreamsAndEventsAndGivesEachStatus) {
  cudaStream_t busy = new_runtime_stream(), idle = new_runtime_stream();
  cudaEvent_t event = nullptr;
  ASSERT_EQ(cudaEventCreate(&event), cudaSuccess);
  PinnedFlag flag;
  flag.spin_on(busy);
  ASSERT_EQ(cudaEventRecord(event, busy), cudaSuccess);
  const auto both = cuda::when_done(idle, busy);
  const auto recorded = cuda::when_done(event);
  EXPECT_TRUE(cuda::when_done(idle, cudaStream_t()).wait_for(patience));
  EXPECT_FALSE(when_any(both, recorded).wait_for(std::chrono::milliseconds(20)));
  flag.set();
  EXPECT_EQ(both.get(), (std::vector<cuda::Status<cudaStream_t>>{{idle, cudaSuccess}, {busy, cudaSuccess}}));
  EXPECT_EQ(recorded.get().front(), std::tuple(event, cudaSuccess));
}

TEST_P(RuntimeApi, WhenDoneGivesAFaultAsAStatus) {
  if (!runs_with({"RILL_SEED=7"})) return;
  cudaStream_t stream = new_runtime_stream();
  void* nowhere = nullptr;
  void* arguments[] = {static_cast<void*>(&nowhere)};
  ASSERT_EQ(cudaLaunchKernel(reinterpret_cast<const void*>(nvcc_spin), 1, 1, arguments, 0, stream), cudaSuccess);
  EXPECT_EQ(std::get<1>(cuda::when_done(stream).get().front()), cudaErrorIllegalAddress);
}

}  // namespace
}  // namespace rill::test

#else

TEST(RuntimeApi, NeedsNvcc) { GTEST_SKIP() << "built without nvcc, or with a sanitizer"; }

#endif
