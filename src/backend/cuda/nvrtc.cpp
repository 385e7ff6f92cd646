#include "backend/cuda/nvrtc.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nvrtc.h>

#include <cstdlib>
#include <rill/error.hpp>
#include <vector>

#include "backend/cuda/driver.hpp"
#include "compile/cached_binary.hpp"

namespace rill::detail::cuda {
namespace {

void* load_library(int driver_major) {
  std::vector<std::string> folders{"", RILL_CUDA_LIBRARY_DIR "/", "/usr/local/cuda/lib64/"};
  if (const char* home = std::getenv("CUDA_HOME")) folders.insert(folders.begin(), std::string(home) + "/lib64/");
  for (int major = driver_major; major >= 12; --major) {
    for (const std::string& folder : folders) {
      if (void* library = dlopen(fmt::format("{}libnvrtc.so.{}", folder, major).c_str(), RTLD_NOW | RTLD_LOCAL)) {
        return library;
      }
    }
  }
  throw DeviceError(
      fmt::format("no NVRTC library of CUDA 12 to {}, which is what the driver runs, was found; install "
                  "the package cuda-nvrtc, or set CUDA_HOME to the toolkit's folder",
                  driver_major));
}

}  // namespace

// clang-format off
#define RILL_NVRTC_FUNCTIONS(X) \
  X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) \
  X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)
// clang-format on

struct Nvrtc::Functions {
  explicit Functions(void* library) {
    RILL_NVRTC_FUNCTIONS(RILL_FIND_FUNCTION)
    int major = 0;
    int minor = 0;
    check(nvrtcVersion(&major, &minor));
    version = fmt::format("{}.{}", major, minor);
    if (100 * major + minor < 1204) throw DeviceError("NVRTC is version " + version + ", but Rill needs 12.4 or later");
  }

  void check(nvrtcResult result) const {
    if (result != NVRTC_SUCCESS) throw CompileError(fmt::format("NVRTC failed: {}", nvrtcGetErrorString(result)));
  }

  template <class GetSize, class Get>
  std::string fetch(nvrtcProgram program, GetSize get_size, Get get) const {
    std::size_t size = 0;
    check(get_size(program, &size));
    std::string bytes(size, '\0');
    check(get(program, bytes.data()));
    return bytes;
  }

  std::string build(const std::string& text, const std::vector<const char*>& options) const {
    nvrtcProgram program = nullptr;
    check(nvrtcCreateProgram(&program, text.c_str(), "rill-prelude", 0, nullptr, nullptr));
    const std::unique_ptr<nvrtcProgram, decltype(nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);
    if (nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data()) != NVRTC_SUCCESS) {
      const std::string log = fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
      throw CompileError(fmt::format("the kernel does not compile:\n{}", log.c_str()));
    }
    return fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
  }

  RILL_NVRTC_FUNCTIONS(RILL_DECLARE_FUNCTION)  // NOLINT(readability-identifier-naming): NVRTC's names.
  std::string version;
};

Nvrtc::Nvrtc(int driver_major) : functions_(std::make_unique<Functions>(load_library(driver_major))) {}

Nvrtc::~Nvrtc() = default;

std::string Nvrtc::compile(const KernelSource& source, int architecture) const {
  const std::string target = fmt::format("--gpu-architecture=sm_{}", architecture);
  std::vector<const char*> options{"--std=c++20", "--device-as-default-execution-space", "--minimal", "-w",
                                   target.c_str()};
  if (source.fast_math) options.push_back("--use_fast_math");
  options.push_back(source.contract ? "--fmad=true" : "--fmad=false");
  const std::string key = fmt::format("NVRTC {} {}\n{}", functions_->version, fmt::join(options, " "), source.text);
  return cached_binary(key, [&] { return functions_->build(source.text, options); });
}

}  // namespace rill::detail::cuda
