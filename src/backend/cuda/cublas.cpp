// cuBLAS is loaded at its first use. Its calls are declared here, since a machine that builds Rill need not have it.
#include <fmt/format.h>

#include <array>
#include <complex>

#include "backend/cuda/cuda_kernel.hpp"
#include "base/bytes.hpp"

namespace rill::detail::cuda {
namespace {

class Cublas {
 public:
  explicit Cublas(void* library) {
    const auto find = [&]<class Routine>(Routine& routine, const std::string& name) {
      routine = reinterpret_cast<Routine>(find_symbol(library, name.c_str()));
    };
    int (*create)(void**) = nullptr;
    find(create, "cublasCreate_v2");
    find(describe_status_, "cublasGetStatusString");
    find(set_stream_, "cublasSetStream_v2");
    find(set_workspace_, "cublasSetWorkspace_v2");
    for (std::size_t type = 0; type < gemms_.size(); ++type)
      find(gemms_[type], fmt::format("cublas{}gemmStridedBatched", "SDCZ"[type]));
    check_status(create(&handle_));
    check(driver().cuMemAlloc(&workspace_, workspace_bytes), "allocating cuBLAS's workspace");
  }

  /// cuBLAS is column-major, and so is given the product of the transposes in the other order.
  void operator()(ForeignStream stream, const std::byte* arguments) const {
    static constexpr std::complex<float> float_one = 1;
    static constexpr std::complex<double> double_one = 1;
    static constexpr std::complex<double> zero = 0;
    const auto gemm = load<Gemm>(arguments);
    const void* one = gemm.type % 2 == 0 ? static_cast<const void*>(&float_one) : &double_one;
    check_status(set_stream_(handle_, reinterpret_cast<CUstream>(stream.number())));
    // A new stream resets it. Without one, a captured call would allocate, which a graph inside another cannot.
    check_status(set_workspace_(handle_, reinterpret_cast<void*>(workspace_), workspace_bytes));
    check_status(gemms_[gemm.type](handle_, gemm.b.transposed, gemm.a.transposed, gemm.n, gemm.m, gemm.k, one,
                                   gemm.b.first, gemm.b.leading, gemm.b.batch_stride, gemm.a.first, gemm.a.leading,
                                   gemm.a.batch_stride, &zero, gemm.c, gemm.n, std::int64_t{gemm.m} * gemm.n,
                                   gemm.batches));
  }

 private:
  static constexpr std::size_t workspace_bytes = 32 << 20;

  void check_status(int status) const {
    if (status != 0) throw DeviceError(fmt::format("cuBLAS failed: {}", describe_status_(status)));
  }

  const char* (*describe_status_)(int) = nullptr;
  int (*set_stream_)(void*, CUstream) = nullptr;
  int (*set_workspace_)(void*, void*, std::size_t) = nullptr;
  std::array<int (*)(void*, int, int, int, int, int, const void*, const void*, int, long long, const void*, int,
                     long long, const void*, void*, int, long long, int),
             4>
      gemms_{};
  void* handle_ = nullptr;
  CUdeviceptr workspace_ = 0;
};

}  // namespace

LibraryCall make_gemm(int toolkit_version) {
  if (void* library = open_toolkit_library("cublas", toolkit_version)) return Cublas(library);
  throw DeviceError(
      "no cuBLAS library was found; install the package libcublas, or set CUDA_HOME to the toolkit's folder");
}

}  // namespace rill::detail::cuda
