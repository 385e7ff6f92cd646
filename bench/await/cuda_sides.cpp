#include <deque>
#include <rill/cuda.hpp>

#include "await/sides.hpp"
#include "program/cuda_side.cuh"

#if RILL_BENCH_FIBER
#include <boost/fiber/all.hpp>
#include <boost/fiber/cuda/waitfor.hpp>
#endif

namespace bench::await {
namespace {

class StreamWaiters final : public CudaProgramSide {
 public:
  StreamWaiters(const Waiters& waiters, bool fibers, cudaError_t (*wait)(cudaStream_t))
      : CudaProgramSide(waiters.program), rounds_(waiters.rounds), fibers_(fibers), wait_(wait) {
    check(cudaGetDevice(&device_), "cudaGetDevice");
    while (streams_.size() < waiters.program.arrays) streams_.push_back(make_stream());
  }

  void run() override {
    const auto work = [this](unsigned waiter) {
      check(cudaSetDevice(device_), "cudaSetDevice");
      for (int round = 0; round < rounds_; ++round) {
        launch_plain(calls()[waiter], arrays(), streams_[waiter].get());
        check(wait_(streams_[waiter].get()), "waiting for a stream");
      }
    };
    if (fibers_) return on_fibers(streams_.size(), work);
    for (unsigned waiter = 0; waiter < streams_.size(); ++waiter) work(waiter);
  }

 private:
  int rounds_;
  bool fibers_;
  cudaError_t (*wait_)(cudaStream_t);
  int device_ = 0;
  std::vector<Stream> streams_;
};

}  // namespace

std::unique_ptr<Side> make_boost_side(Gpu /*gpu*/, [[maybe_unused]] const Waiters& waiters) {
#if RILL_BENCH_FIBER
  // This is waitfor_all, but that has the rendezvous on its stack, and may return while the callback still uses it.
  return std::make_unique<StreamWaiters>(waiters, true, [](cudaStream_t stream) {
    // So each lasts until thousands of later waits have ended.
    static auto& kept = *new std::deque<boost::fibers::cuda::detail::single_stream_rendezvous>;
    if (kept.size() == 1 << 14) kept.pop_front();
    return std::get<1>(kept.emplace_back(stream).wait());
  });
#else
  throw Unavailable("built without Boost.Fiber");
#endif
}

std::unique_ptr<Side> make_when_done_side(Gpu /*gpu*/, const Waiters& waiters) {
  return std::make_unique<StreamWaiters>(
      waiters, true, [](cudaStream_t stream) { return std::get<1>(rill::cuda::when_done(stream).get()[0]); });
}

std::unique_ptr<Side> make_blocking_side(Gpu /*gpu*/, const Waiters& waiters) {
  return std::make_unique<StreamWaiters>(waiters, false, cudaStreamSynchronize);
}

}  // namespace bench::await
