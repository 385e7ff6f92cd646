#include <algorithm>
#include <memory>

#include "branch_join/sides.hpp"
#include "gpu/handles.cuh"

namespace bench::branch_join {
namespace {

// Each body updates an element x of one array, and says what it does with the element y of another.

enum class Use { none, read, update };

struct Collatz {
  static constexpr Use use = Use::none;
  __device__ void operator()(Word& x, Word& /*y*/) const { x = BENCH_COLLATZ(x); }
};

struct Increment {
  static constexpr Use use = Use::none;
  Word increment;
  __device__ void operator()(Word& x, Word& /*y*/) const { x += increment; }
};

struct Join {
  static constexpr Use use = Use::read;
  __device__ void operator()(Word& x, Word& y) const { x += y; }
};

struct Fused {
  static constexpr Use use = Use::update;
  Word increment;
  __device__ void operator()(Word& x, Word& y) const {
#pragma unroll
    for (int k = 0; k < chain_length; ++k) x = BENCH_COLLATZ(x);
    y += chain_length * increment;
    x += y;
  }
};

template <int Width, class Body>
__device__ void apply(Word* a, Word* b, int first, Body body) {
  struct alignas(Width * sizeof(Word)) Pack {
    Word at[Width];
  };
  Pack x = *reinterpret_cast<const Pack*>(a + first);
  Pack y{};
  if constexpr (Body::use != Use::none) y = *reinterpret_cast<const Pack*>(b + first);
#pragma unroll
  for (int i = 0; i < Width; ++i) body(x.at[i], y.at[i]);
  *reinterpret_cast<Pack*>(a + first) = x;
  if constexpr (Body::use == Use::update) *reinterpret_cast<Pack*>(b + first) = y;
}

template <int Width, class Body>
__global__ void map_kernel(Word* __restrict__ a, Word* __restrict__ b, int count, Body body) {
  const int first = Width * static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (first + Width <= count) {
    apply<Width>(a, b, first, body);
  } else {
    for (int i = first; i < count; ++i) apply<1>(a, b, i, body);
  }
}

/// The arrays on the device, and the streams of the two chains. All work starts and ends on the main stream.
class CudaSide : public Side {
 protected:
  explicit CudaSide(const Problem& problem) : problem_(problem), a_(problem.a), b_(problem.b) {}

  template <int Width, class Body>
  void launch(cudaStream_t stream, Word* a, Word* b, Body body) const {
    constexpr int block = 256;
    const int count = problem_.size();
    map_kernel<Width><<<(count + Width * block - 1) / (Width * block), block, 0, stream>>>(a, b, count, body);
  }

  void fork() const { order(main_, branch_); }

  /// Call fork() first.
  template <int Width>
  void chains_and_join() const {
    for (int k = 0; k < chain_length; ++k) {
      launch<Width>(main_.get(), a_.data(), nullptr, Collatz{});
      launch<Width>(branch_.get(), b_.data(), nullptr, Increment{problem_.increment});
    }
    order(branch_, main_);
    launch<Width>(main_.get(), a_.data(), b_.data(), Join{});
  }

  const Problem& problem_;
  DeviceBuffer<Word> a_;
  DeviceBuffer<Word> b_;
  Stream main_ = make_stream();
  Stream branch_ = make_stream();
  CapturedGraph graph_;

 private:
  void order(const Stream& first, const Stream& second) const {
    check(cudaEventRecord(event_.get(), first.get()), "cudaEventRecord");
    check(cudaStreamWaitEvent(second.get(), event_.get()), "cudaStreamWaitEvent");
  }

  Event event_ = make_event();
};

class HostToHostSide final : public CudaSide {
 public:
  HostToHostSide(const Problem& problem, HostToHost way)
      : CudaSide(problem), way_(way), pinned_a_(problem.a.size()), pinned_b_(problem.b.size()) {}

  void prepare(int /*pass*/) override { result_.assign(problem_.a.size(), 0); }

  void run() override {
    std::copy(problem_.a.begin(), problem_.a.end(), pinned_a_.data());
    std::copy(problem_.b.begin(), problem_.b.end(), pinned_b_.data());
    if (way_ == HostToHost::graph) {
      graph_.run(main_.get(), [this] {
        issue();
        check(cudaLaunchHostFunc(main_.get(), host_function, this), "cudaLaunchHostFunc");
      });
    } else {
      issue();
      wait_for(main_.get());
      host_function(this);
    }
    std::copy_n(pinned_a_.data(), result_.size(), result_.begin());
  }

  Values result() override { return result_; }

 private:
  static void host_function(void* context) {
    const auto& side = *static_cast<HostToHostSide*>(context);
    std::for_each_n(side.pinned_a_.data(), side.problem_.size(), finish);
  }

  void issue() const {
    const Fused fused{problem_.increment};
    if (way_ == HostToHost::fused_pinned) return launch<1>(main_.get(), pinned_a_.data(), pinned_b_.data(), fused);

    const std::size_t size_bytes = problem_.a.size() * sizeof(Word);
    const bool branches = way_ != HostToHost::fused;
    if (branches) fork();
    copy_async(a_.data(), pinned_a_.data(), size_bytes, main_.get());
    copy_async(b_.data(), pinned_b_.data(), size_bytes, (branches ? branch_ : main_).get());
    if (branches) {
      chains_and_join<1>();
    } else {
      launch<1>(main_.get(), a_.data(), b_.data(), fused);
    }
    copy_async(pinned_a_.data(), a_.data(), size_bytes, main_.get());
  }

  HostToHost way_;
  PinnedBuffer<Word> pinned_a_;
  PinnedBuffer<Word> pinned_b_;
  Words result_;
};

class ResidentSide final : public CudaSide {
 public:
  ResidentSide(const Problem& problem, Resident way) : CudaSide(problem), way_(way) {}

  void run() override {
    if (way_ == Resident::fused) {
      launch<4>(main_.get(), a_.data(), b_.data(), Fused{problem_.increment});
      return wait_for(main_.get());
    }
    graph_.run(main_.get(), [this] {
      fork();
      way_ == Resident::graph ? chains_and_join<1>() : chains_and_join<4>();
    });
  }

  Values result() override { return sample(a_.to_vector(), b_.to_vector()); }

 private:
  Resident way_;
};

}  // namespace

std::unique_ptr<Side> make_cuda_side(Gpu /*gpu*/, const Problem& problem, HostToHost way) {
  return std::make_unique<HostToHostSide>(problem, way);
}

std::unique_ptr<Side> make_cuda_side(Gpu /*gpu*/, const Problem& problem, Resident way) {
  return std::make_unique<ResidentSide>(problem, way);
}

}  // namespace bench::branch_join
