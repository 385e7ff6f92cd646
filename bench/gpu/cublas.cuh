#pragma once

#include <cublas_v2.h>
#include <dlfcn.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "harness/side.hpp"

namespace bench {

/// cuBLAS is loaded at its first use, so that the program stays small and starts without it.
inline void* find_in_cublas(const char* symbol) {
  static void* const library = [] {
    const std::string name = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
    for (const char* folder : {"", "/usr/local/cuda/lib64/", "/usr/local/cuda/lib/"}) {
      if (void* found = dlopen((folder + name).c_str(), RTLD_NOW | RTLD_LOCAL)) return found;
    }
    throw Unavailable("cannot load " + name + "; add its folder to LD_LIBRARY_PATH");
  }();
  void* function = dlsym(library, symbol);
  if (function == nullptr) throw Unavailable(std::string("cuBLAS has no ") + symbol);
  return function;
}

template <class Function>
class Routine {
 public:
  explicit Routine(const char* name) : name_(name), function_(reinterpret_cast<Function*>(find_in_cublas(name))) {}

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    if (const cublasStatus_t status = function_(arguments...); status != CUBLAS_STATUS_SUCCESS) {
      throw std::runtime_error(std::string(name_) + ": status " + std::to_string(status));
    }
  }

  [[nodiscard]] Function* get() const { return function_; }

 private:
  const char* name_;
  Function* function_;
};

using CublasHandle = std::unique_ptr<cublasContext, decltype(&cublasDestroy_v2)>;

inline CublasHandle make_cublas_handle(cudaStream_t stream) {
  cublasHandle_t made = nullptr;
  Routine<decltype(cublasCreate_v2)>("cublasCreate_v2")(&made);
  CublasHandle handle(made, Routine<decltype(cublasDestroy_v2)>("cublasDestroy_v2").get());
  Routine<decltype(cublasSetStream_v2)>("cublasSetStream_v2")(made, stream);
  return handle;
}

}  // namespace bench
