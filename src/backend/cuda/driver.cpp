#include "backend/cuda/driver.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <rill/error.hpp>

namespace rill::detail::cuda {

void* find_symbol(void* library, const char* name) {
  void* symbol = dlsym(library, name);
  if (symbol == nullptr) throw DeviceError(fmt::format("{}; Rill needs CUDA 12.4 or later", dlerror()));
  return symbol;
}

const Driver& driver() {
  static const Driver loaded = [] {
    void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw DeviceError(fmt::format("the NVIDIA driver cannot be loaded ({})", dlerror()));
    return Driver(library);
  }();
  return loaded;
}

void throw_error(CUresult result, const char* action) {
  if (result == CUDA_ERROR_DEINITIALIZED) {
    throw DeviceError(
        fmt::format("{} failed: the process is exiting, and the NVIDIA driver has shut down; read GPU arrays "
                    "before main returns",
                    action));
  }
  const char* name = nullptr;
  const char* text = nullptr;
  driver().cuGetErrorName(result, &name);
  driver().cuGetErrorString(result, &text);
  throw DeviceError(fmt::format("{} failed: {} ({})", action, text != nullptr ? text : "an unknown error",
                                name != nullptr ? name : std::to_string(result)));
}

}  // namespace rill::detail::cuda
