#include "backend/cuda/driver.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <rill/error.hpp>
#include <string>
#include <vector>

namespace rill::detail::cuda {

void* find_symbol(void* library, const char* name) {
  void* symbol = dlsym(library, name);
  if (symbol == nullptr) throw DeviceError(fmt::format("{}; Rill needs CUDA 12.4 or later", dlerror()));
  return symbol;
}

void* open_toolkit_library(const char* name, int driver_major) {
  std::vector<std::string> folders{"", RILL_CUDA_LIBRARY_DIR "/", "/usr/local/cuda/lib64/"};
  if (const char* home = std::getenv("CUDA_HOME")) folders.insert(folders.begin(), std::string(home) + "/lib64/");
  for (int major = driver_major; major >= 12; --major) {
    for (const std::string& folder : folders) {
      if (void* library = dlopen(fmt::format("{}lib{}.so.{}", folder, name, major).c_str(), RTLD_NOW | RTLD_LOCAL))
        return library;
    }
  }
  return nullptr;
}

int driver_major_version() {
  int version = 0;
  check(driver().cuDriverGetVersion(&version), "asking for the driver's version");
  return version / 1000;
}

int device_attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  check(driver().cuDeviceGetAttribute(&value, which, device), "asking for a device's attribute");
  return value;
}

int driver_priority(Priority priority) {
  int least = 0;
  int greatest = 0;
  check(driver().cuCtxGetStreamPriorityRange(&least, &greatest), "asking for the streams' priorities");
  return priority == Priority::normal ? least : priority == Priority::highest ? greatest : (least + greatest - 1) / 2;
}

CUstream create_stream(Priority priority) {
  CUstream stream = nullptr;
  check(driver().cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, driver_priority(priority)),
        "creating a stream");
  return stream;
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
