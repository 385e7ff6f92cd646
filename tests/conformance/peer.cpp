#include "conformance/peer.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <stdexcept>
#include <thread>

#include "backend/sim/sim.hpp"
#include "runtime/engine.hpp"

#if RILL_CUDA
#include <dlfcn.h>

#include "backend/cuda/driver.hpp"
#endif

namespace rill::test {
namespace {

class CpuPeer : public Peer {
 public:
  ForeignStream stream() const override { return {}; }
  void copy(int* to, const int* from, std::size_t count) override { std::copy_n(from, count, to); }
  void synchronize() override {}

 private:
  int* memory() override { return memory_.data(); }

  alignas(256) std::array<int, capacity> memory_{};
};

/// Its stream runs only when it is waited for, so it needs no stall.
class SimPeer final : public CpuPeer {
 public:
  SimPeer(Device device, ForeignStream stream)
      : backend_(dynamic_cast<detail::SimBackend&>(device.engine().backend())), stream_(stream) {}
  ~SimPeer() override { backend_.synchronize(stream_); }

  ForeignStream stream() const override { return stream_; }
  void copy(int* to, const int* from, std::size_t count) override {
    backend_.enqueue(stream_, [=] { std::copy_n(from, count, to); });
  }
  void synchronize() override { backend_.synchronize(stream_); }

 private:
  detail::SimBackend& backend_;
  ForeignStream stream_;
};

ForeignStream default_stream(Peer::Stream stream) {
  return stream == Peer::Stream::per_thread ? ForeignStream::per_thread() : ForeignStream();
}

#if RILL_CUDA

using detail::cuda::check, detail::cuda::CurrentContext, detail::cuda::driver, detail::cuda::find_symbol;

#define RILL_PEER_FUNCTIONS(X) X(cuLaunchHostFunc)

/// What a peer needs of the driver, and Rill does not.
struct MoreDriver {
  explicit MoreDriver(void* library){RILL_PEER_FUNCTIONS(RILL_FIND_FUNCTION)}

  RILL_PEER_FUNCTIONS(RILL_DECLARE_FUNCTION)  // NOLINT(readability-identifier-naming): the driver's names.
};

/// On cuda:0.
class CudaPeer final : public Peer {
 public:
  explicit CudaPeer(Stream stream) : owns_stream_(stream == Stream::own) {
    CUdevice device = 0;
    check(driver().cuDeviceGet(&device, 0), "finding the GPU");
    check(driver().cuDevicePrimaryCtxRetain(&context_, device), "opening the GPU");
    const CurrentContext current(context_);
    check(driver().cuMemAlloc(&memory_, capacity * sizeof(int)), "allocating memory");
    stream_ = stream == Stream::per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
    if (owns_stream_) stream_ = detail::cuda::create_stream(Priority::normal);
  }

  ~CudaPeer() override {
    const CurrentContext current(context_);
    resumed_ = true;
    driver().cuStreamSynchronize(stream_);
    if (owns_stream_) driver().cuStreamDestroy(stream_);
    driver().cuMemFree(memory_);
  }

  ForeignStream stream() const override { return stream_; }

  void copy(int* to, const int* from, std::size_t count) override {
    const CurrentContext current(context_);
    check(driver().cuMemcpyAsync(reinterpret_cast<CUdeviceptr>(to), reinterpret_cast<CUdeviceptr>(from),
                                 count * sizeof(int), stream_),
          "a copy");
  }

  void synchronize() override {
    const CurrentContext current(context_);
    check(driver().cuStreamSynchronize(stream_), "waiting for a stream");
  }

  void stall() override {
    synchronize();
    const CurrentContext current(context_);
    resumed_ = false;
    gave_up_ = false;
    check(more_.cuLaunchHostFunc(stream_, hold, this), "stalling a stream");
  }

  bool resume() override {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    resumed_ = true;
    return !gave_up_;
  }

 private:
  /// Driver calls such as a module load may wait for every stream, so the stall has an end of its own.
  static void hold(void* peer) {
    auto& self = *static_cast<CudaPeer*>(peer);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(3);
    while (!self.resumed_ && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    self.gave_up_ = !self.resumed_;
  }

  int* memory() override { return reinterpret_cast<int*>(memory_); }

  const MoreDriver more_{dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL)};
  const bool owns_stream_;
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  CUdeviceptr memory_ = 0;
  std::atomic<bool> resumed_{true};
  std::atomic<bool> gave_up_{false};
};

#endif

}  // namespace

std::unique_ptr<Peer> Peer::make(Device device, Stream stream) {
#if RILL_CUDA
  if (device.kind() == "cuda") return std::make_unique<CudaPeer>(stream);
#endif
  if (device.kind() == "cpu") return std::make_unique<CpuPeer>();
  static std::intptr_t last_number = 2;
  return std::make_unique<SimPeer>(
      device, stream == Stream::own ? ForeignStream::from_number(++last_number) : default_stream(stream));
}

void Peer::copy_on(Device device, ForeignStream stream, int* to, const int* from, std::size_t count) {
  const auto copy = [=] { std::copy_n(from, count, to); };
  if (device.kind() == "cpu") return static_cast<void>(copy());
  if (device.kind() == "sim") return dynamic_cast<detail::SimBackend&>(device.engine().backend()).enqueue(stream, copy);
#if RILL_CUDA
  device.engine().backend().as_current([&] {
    check(driver().cuMemcpyAsync(reinterpret_cast<CUdeviceptr>(to), reinterpret_cast<CUdeviceptr>(from),
                                 count * sizeof(int), reinterpret_cast<CUstream>(stream.number())),
          "a copy");
  });
#endif
}

int* Peer::upload(const Ints& values) {
  constexpr std::size_t step = 256 / sizeof(int);
  if (used_ + values.size() > capacity) throw std::length_error("the peer's memory is full");
  int* first = memory() + used_;
  used_ += (values.size() + step - 1) / step * step;
  copy(first, values.data(), values.size());
  synchronize();
  return first;
}

Ints Peer::download(const int* first, std::size_t count) {
  Ints values(count);
  copy(values.data(), first, count);
  synchronize();
  return values;
}

}  // namespace rill::test
