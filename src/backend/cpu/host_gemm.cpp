// CBLAS is loaded at its first use, so that the library starts without it.
#include <dlfcn.h>

#include <array>
#include <complex>

#include "backend/cpu/host.hpp"
#include "base/bytes.hpp"

namespace rill::detail {
namespace {

/// CBLAS takes real factors by value, and complex ones by address.
template <class T, class Factor>
void multiply(void* symbol, const Gemm& gemm, Factor one, Factor zero) {
  constexpr int row_major = 101;
  constexpr int not_transposed = 111;
  const auto routine =
      reinterpret_cast<void (*)(int, int, int, int, int, int, Factor, const T*, int, const T*, int, Factor, T*, int)>(
          symbol);
  for (std::int64_t batch = 0; batch < gemm.batches; ++batch) {
    routine(row_major, not_transposed + gemm.a.transposed, not_transposed + gemm.b.transposed, gemm.m, gemm.n, gemm.k,
            one, static_cast<const T*>(gemm.a.first) + batch * gemm.a.batch_stride, gemm.a.leading,
            static_cast<const T*>(gemm.b.first) + batch * gemm.b.batch_stride, gemm.b.leading, zero,
            static_cast<T*>(gemm.c) + batch * gemm.m * gemm.n, gemm.n);
  }
}

template <class T>
void multiply(void* symbol, const Gemm& gemm) {
  static constexpr T one = 1;
  static constexpr T zero = 0;
  if constexpr (std::is_arithmetic_v<T>) {
    multiply<T>(symbol, gemm, one, zero);
  } else {
    multiply<T>(symbol, gemm, &one, &zero);
  }
}

}  // namespace

LibraryCall host_gemm() {
  for (const char* name : {"libopenblas.so.0", "libblas.so.3", "libcblas.so.3"}) {
    void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr || dlsym(library, "cblas_sgemm") == nullptr) continue;
    const std::array symbols{dlsym(library, "cblas_sgemm"), dlsym(library, "cblas_dgemm"),
                             dlsym(library, "cblas_cgemm"), dlsym(library, "cblas_zgemm")};
    return [symbols](ForeignStream, const std::byte* arguments) {
      constexpr std::array<void (*)(void*, const Gemm&), 4> by_type{
          multiply<float>, multiply<double>, multiply<std::complex<float>>, multiply<std::complex<double>>};
      const auto gemm = load<Gemm>(arguments);
      by_type[gemm.type](symbols[gemm.type], gemm);
    };
  }
  throw DeviceError("the CPU needs a CBLAS library, and none was found; install OpenBLAS (the package libopenblas0)");
}

}  // namespace rill::detail
