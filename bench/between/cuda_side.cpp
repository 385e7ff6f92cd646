#include "program/cuda_side.cuh"

#include "between/sides.hpp"

namespace bench::between {
namespace {

class SteppingSide final : public CudaProgramSide {
 public:
  SteppingSide(const Program& program, Step step) : CudaProgramSide(program), step_(step), host_(program.elements) {}

  void run() override {
    make_calls([this](const Call& call) {
      cudaStream_t stream = stream_.get();
      launch_plain(call, arrays(), stream);
      if (step_ >= Step::library_call) return;
      if (step_ == Step::event) {
        check(cudaEventRecord(event_.get(), stream), "cudaEventRecord");
        stream_.swap(other_);
        return check(cudaStreamWaitEvent(stream_.get(), event_.get()), "cudaStreamWaitEvent");
      }
      copy_async(host_.data(), arrays()[0].data(), call.count * sizeof(Word), stream);
      if (step_ == Step::host_view) return wait_for(stream);
      check(cudaLaunchHostFunc(stream, [](void*) {}, nullptr), "cudaLaunchHostFunc");
      if (step_ == Step::writer) copy_async(arrays()[0].data(), host_.data(), call.count * sizeof(Word), stream);
    });
    wait_for(stream_.get());
  }

 private:
  Step step_;
  PinnedBuffer<Word> host_;
  Stream stream_ = make_stream(), other_ = make_stream();
  Event event_ = make_event();
};

}  // namespace

std::unique_ptr<Side> make_cuda_side(Gpu /*gpu*/, const Program& program, Step step) {
  return std::make_unique<SteppingSide>(program, step);
}

}  // namespace bench::between
