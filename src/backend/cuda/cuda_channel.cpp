#include "backend/cuda/cuda_kernel.hpp"
#include "base/bytes.hpp"

namespace rill::detail::cuda {
namespace {

/// Its stream lasts until the process ends, as the channel does.
class CudaChannel final : public Channel {
 public:
  explicit CudaChannel(CUcontext context) : context_(context), stream_(create_stream(Priority::normal)) {}

  void copy(void* to, const void* from, std::size_t size_bytes) override {
    const CurrentContext current(context_);
    check(driver().cuMemcpyAsync(reinterpret_cast<CUdeviceptr>(to), reinterpret_cast<CUdeviceptr>(from), size_bytes,
                                 stream_),
          "a copy");
  }

  void run(const Code& code, const std::byte* arguments) override {
    const CurrentContext current(context_);
    const auto& kernel = static_cast<const Kernel&>(code);
    kernel.launch(stream_, kernel.dispatch(arguments, load<std::int64_t>(arguments + sizeof(std::int64_t))), false);
  }

  void synchronize() override {
    const CurrentContext current(context_);
    check(driver().cuStreamSynchronize(stream_), "running a kernel or copy");
  }

 private:
  CUcontext context_;
  CUstream stream_;
};

}  // namespace

std::unique_ptr<Channel> make_channel(CUcontext context) { return std::make_unique<CudaChannel>(context); }

}  // namespace rill::detail::cuda
