#include "gpu/handles.cuh"
#include "halo_by_hand.hpp"
#include "lbm/kernels.hpp"

namespace bench {
namespace {

constexpr int block_threads = 256;
constexpr int crossing = 10;  ///< Directions that move along z.

/// On the planes `first`, `first + apart` and so on.
__global__ void advance(float* __restrict__ to, const float* __restrict__ from, int size, float rate, int first,
                        int apart) {
  const int plane = size * size;
  const int cell = static_cast<int>(blockIdx.x * block_threads + threadIdx.x);
  if (cell >= plane) return;
  const int y = cell / size, x = cell % size, z = first + static_cast<int>(blockIdx.y) * apart;
  const auto behind = [size](int at, int step) {
    return step > 0 ? (at == 0 ? size : at) - 1 : step < 0 ? (at == size - 1 ? 0 : at + 1) : at;
  };
  const std::int64_t volume = std::int64_t{plane} * (size + 2);
  float f[lbm::directions];
  lbm::each_direction([&](int q) {
    f[q] = from[q * volume +
                ((z - lbm::step(q, 0)) * plane + behind(y, lbm::step(q, 1)) * size + behind(x, lbm::step(q, 2)))];
  });
  const lbm::Flow flow = lbm::flow_of(f);
  lbm::each_direction(
      [&](int q) { to[q * volume + (z * plane + cell)] = f[q] + rate * (lbm::equilibrium(q, flow) - f[q]); });
}

template <bool Packs>
__global__ void move_faces(float* __restrict__ populations, float* __restrict__ packed, int size) {
  const int plane = size * size;
  const int cell = static_cast<int>(blockIdx.x * block_threads + threadIdx.x);
  if (cell >= plane) return;
  lbm::each_direction([&](int q) {
    if (lbm::step(q, 0) == 0) return;
    const int z = lbm::step(q, 0) > 0 ? (Packs ? size : 0) : (Packs ? 1 : size + 1);
    float& own = populations[(std::int64_t{q} * (size + 2) + z) * plane + cell];
    Packs ? packed[cell] = own : own = packed[cell];
    packed += plane;
  });
}

}  // namespace

struct HaloByHand::State {
  int size;
  float rate;
  Exchange exchange;
  DeviceBuffer<float> now, next;
  int count = crossing * size * size;
  PinnedBuffer<float> sent{static_cast<std::size_t>(count)}, received{static_cast<std::size_t>(count)};
  Owned<void*> packed = allocate(count * sizeof(float));
  Stream border = make_stream(-1), interior = make_stream();
  Event border_done = make_event(), interior_done = make_event();
};

HaloByHand::HaloByHand(const std::vector<float>& start, int size, float rate, Exchange exchange)
    : state_(new State{size, rate, std::move(exchange), DeviceBuffer(start), DeviceBuffer(start)}) {}

HaloByHand::~HaloByHand() = default;

void HaloByHand::step() {
  State& s = *state_;
  const unsigned blocks = (s.size * s.size + block_threads - 1) / block_threads;
  // Kernels reach a small message in pinned memory sooner than a copy brings it.
  const std::size_t size_bytes = s.count * sizeof(float);
  const bool copies = size_bytes > 768 << 10;
  auto* packed = static_cast<float*>(s.packed.get());
  check(cudaStreamWaitEvent(s.border.get(), s.interior_done.get()), "cudaStreamWaitEvent");
  check(cudaStreamWaitEvent(s.interior.get(), s.border_done.get()), "cudaStreamWaitEvent");
  advance<<<dim3(blocks, 2), block_threads, 0, s.border.get()>>>(s.next.data(), s.now.data(), s.size, s.rate, 1,
                                                                 s.size - 1);
  check(cudaEventRecord(s.border_done.get(), s.border.get()), "cudaEventRecord");
  move_faces<true>
      <<<blocks, block_threads, 0, s.border.get()>>>(s.next.data(), copies ? packed : s.sent.data(), s.size);
  if (copies) copy_async(s.sent.data(), packed, size_bytes, s.border.get());
  advance<<<dim3(blocks, s.size - 2), block_threads, 0, s.interior.get()>>>(s.next.data(), s.now.data(), s.size, s.rate,
                                                                            2, 1);
  check(cudaEventRecord(s.interior_done.get(), s.interior.get()), "cudaEventRecord");
  wait_for(s.border.get());
  s.exchange(s.sent.data(), s.received.data(), s.count);
  if (copies) copy_async(packed, s.received.data(), size_bytes, s.border.get());
  move_faces<false>
      <<<blocks, block_threads, 0, s.border.get()>>>(s.next.data(), copies ? packed : s.received.data(), s.size);
  std::swap(s.now, s.next);
}

void HaloByHand::wait() const {
  wait_for(state_->border.get());
  wait_for(state_->interior.get());
}

std::vector<float> HaloByHand::populations() const { return state_->now.to_vector(); }

}  // namespace bench
