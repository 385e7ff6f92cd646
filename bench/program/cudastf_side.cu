#include <cuda/experimental/stf.cuh>
#include <memory>
#include <vector>

#include "program/cuda_side.cuh"

namespace bench {
namespace {

namespace stf = cuda::experimental::stf;

/// Tokens stand for the arrays. They are CUDASTF's fastest form: it infers the order, and skips its coherence protocol.
class CudaStfSide final : public CudaProgramSide {
 public:
  explicit CudaStfSide(const Program& program) : CudaProgramSide(program) {
    for (unsigned array = 0; array < program.arrays; ++array) tokens_.push_back(context_.token());
  }

  ~CudaStfSide() override { context_.finalize(); }

  void run() override {
    for (const Call& call : calls()) submit(call);
    wait_for(context_.fence());
  }

 private:
  void submit(const Call& call) {
    const auto body = [&](cudaStream_t stream) { launch_plain(call, arrays(), stream); };
    const auto read = [&](std::size_t k) { return tokens_[call.in[k]].read(); };
    auto& out = tokens_[call.out];
    switch (call.kernel) {
      case Kernel::stir:
      case Kernel::scramble:
        context_.task(out.rw())->*body;
        break;
      case Kernel::blend:
        context_.task(out.rw(), read(0))->*body;
        break;
      case Kernel::combine:
        context_.task(out.write(), read(0), read(1), read(2))->*body;
        break;
    }
  }

  stf::stream_ctx context_;
  std::vector<stf::token> tokens_;
};

}  // namespace

std::unique_ptr<Side> make_cudastf_side(Gpu /*gpu*/, const Program& program) {
  return std::make_unique<CudaStfSide>(program);
}

}  // namespace bench
