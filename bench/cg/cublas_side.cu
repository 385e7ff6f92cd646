#include <memory>
#include <string>

#include "cg/sides.hpp"
#include "gpu/handles.cuh"

#if __has_include(<cublas_v2.h>)
#include "gpu/cublas.cuh"

namespace bench::cg {
namespace {

struct Cublas {
  Routine<decltype(cublasSetPointerMode_v2)> set_pointer_mode{"cublasSetPointerMode_v2"};
  Routine<decltype(cublasDdot_v2)> dot{"cublasDdot_v2"};
  Routine<decltype(cublasDaxpy_v2)> axpy{"cublasDaxpy_v2"};
  Routine<decltype(cublasDgeam)> geam{"cublasDgeam"};
};

/// These stay on the device, so that the residual is the only wait.
struct Scalars {
  double one = 1;
  double product = 0;  ///< The latest dot product.
  double rr = 1;
  double alpha = 0;
  double minus_alpha = 0;
  double beta = 0;
};

__global__ void laplacian(double* __restrict__ q, const double* __restrict__ p, unsigned side) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < side * side) q[i] = BENCH_LAPLACIAN(p, i, side);
}

__global__ void take_step_length(Scalars* s) {
  s->alpha = s->rr / s->product;
  s->minus_alpha = -s->alpha;
}

/// Writes the host's copy too, which is quicker than a transfer.
__global__ void take_residual(Scalars* s, double* host_rr) {
  s->beta = s->product / s->rr;
  *host_rr = s->rr = s->product;
}

class CublasSide final : public Side {
 public:
  explicit CublasSide(const Problem& problem)
      : problem_(problem), b_(problem.b), x_(problem.b), r_(problem.b), p_(problem.b), q_(problem.b) {
    cublas_.set_pointer_mode(handle_.get(), CUBLAS_POINTER_MODE_DEVICE);
  }

  void prepare(int /*pass*/) override {
    const std::size_t size_bytes = problem_.b.size() * sizeof(double);
    check(cudaMemsetAsync(x_.data(), 0, size_bytes, stream_.get()), "cudaMemsetAsync");
    copy_async(r_.data(), b_.data(), size_bytes, stream_.get());
    copy_async(p_.data(), b_.data(), size_bytes, stream_.get());
    wait_for(stream_.get());
  }

  void run() override {
    constexpr int block = 256;
    const int side = static_cast<int>(problem_.side);
    const int n = side * side;
    cublasHandle_t handle = handle_.get();
    Scalars* s = scalars_.data();
    double *x = x_.data(), *r = r_.data(), *p = p_.data(), *q = q_.data();

    queue_residual();
    for (int k = 0; k < problem_.limit && read_residual() > problem_.tolerance; ++k) {
      laplacian<<<(n + block - 1) / block, block, 0, stream_.get()>>>(q, p, problem_.side);
      cublas_.dot(handle, n, p, 1, q, 1, &s->product);
      take_step_length<<<1, 1, 0, stream_.get()>>>(s);
      cublas_.axpy(handle, n, &s->minus_alpha, q, 1, r, 1);
      queue_residual();
      // These two run while the host reads the residual. geam is one pass over p, where scal and axpy would be two.
      cublas_.axpy(handle, n, &s->alpha, p, 1, x, 1);
      cublas_.geam(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, &s->one, r, side, &s->beta, p, side, p, side);
    }
    wait_for(stream_.get());
  }

  Values result() override { return x_.to_vector(); }

 private:
  void queue_residual() const {
    const int n = static_cast<int>(problem_.b.size());
    cublas_.dot(handle_.get(), n, r_.data(), 1, r_.data(), 1, &scalars_.data()->product);
    take_residual<<<1, 1, 0, stream_.get()>>>(scalars_.data(), host_rr_.data());
    check(cudaEventRecord(residual_ready_.get(), stream_.get()), "cudaEventRecord");
  }

  [[nodiscard]] double read_residual() const {
    check(cudaEventSynchronize(residual_ready_.get()), "cudaEventSynchronize");
    return *host_rr_.data();
  }

  const Problem& problem_;
  Cublas cublas_;
  Stream stream_ = make_stream();
  Event residual_ready_ = make_event();
  CublasHandle handle_ = make_cublas_handle(stream_.get());
  DeviceBuffer<double> b_, x_, r_, p_, q_;
  DeviceBuffer<Scalars> scalars_{std::vector<Scalars>(1)};
  PinnedBuffer<double> host_rr_{1};
};

}  // namespace

std::unique_ptr<Side> make_cublas_side(Gpu /*gpu*/, const Problem& problem) {
  return std::make_unique<CublasSide>(problem);
}

}  // namespace bench::cg

#else

std::unique_ptr<bench::Side> bench::cg::make_cublas_side(Gpu /*gpu*/, const Problem& /*problem*/) {
  throw Unavailable("built without cuBLAS's headers");
}

#endif
