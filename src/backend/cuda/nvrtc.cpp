#include "backend/cuda/nvrtc.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nvrtc.h>

#include <cstdlib>
#include <map>
#include <rill/error.hpp>
#include <vector>

#include "backend/cuda/driver.hpp"
#include "base/bytes.hpp"
#include "compile/cached_binary.hpp"
#include "compile/include_scan.hpp"
#include "compile/prelude.hpp"

namespace rill::detail::cuda {
namespace {

void* load_library(int driver_major) {
  if (void* library = open_toolkit_library("nvrtc", driver_major)) return library;
  throw DeviceError(
      fmt::format("no NVRTC library of CUDA 12 to {}, which is what the driver runs, was found; install "
                  "the package cuda-nvrtc, or set CUDA_HOME to the toolkit's folder",
                  driver_major));
}

std::vector<std::string> common_options(int architecture) {
  return {"--std=c++20", fmt::format("--gpu-architecture=sm_{}", architecture), "--device-as-default-execution-space",
          "-w"};
}

struct Compilation {
  std::string text;
  std::vector<std::string> options;
  std::vector<std::string> names;              ///< Of kernels. The result starts with their symbols, a line each.
  std::map<std::string, std::string> headers;  ///< By name. They come before any file.
};

}  // namespace

// clang-format off
#define RILL_NVRTC_FUNCTIONS(X) \
  X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) \
  X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) \
  X(nvrtcAddNameExpression) X(nvrtcGetLoweredName)
// clang-format on

struct Nvrtc::Functions {
  explicit Functions(void* library) {
    RILL_NVRTC_FUNCTIONS(RILL_FIND_FUNCTION)
    int major = 0;
    int minor = 0;
    check(nvrtcVersion(&major, &minor));
    version = fmt::format("{}.{}", major, minor);
    include_folder = find_include_folder();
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

  std::string build(const Compilation& job) const {
    std::vector<const char*> names;
    std::vector<const char*> headers;
    for (const auto& [name, text] : job.headers) {
      names.push_back(name.c_str());
      headers.push_back(text.c_str());
    }
    nvrtcProgram program = nullptr;
    check(nvrtcCreateProgram(&program, job.text.c_str(), "rill-prelude", static_cast<int>(names.size()), headers.data(),
                             names.data()));
    const std::unique_ptr<nvrtcProgram, decltype(nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);
    for (const std::string& name : job.names) check(nvrtcAddNameExpression(program, name.c_str()));
    std::vector<const char*> options;
    options.reserve(job.options.size());
    for (const std::string& option : job.options) options.push_back(option.c_str());
    if (nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data()) != NVRTC_SUCCESS) {
      const std::string log = fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
      throw CompileError(fmt::format("the kernel does not compile:\n{}", log.c_str()));
    }
    std::string result;
    for (const std::string& name : job.names) {
      const char* symbol = nullptr;
      result += nvrtcGetLoweredName(program, name.c_str(), &symbol) == NVRTC_SUCCESS ? symbol : "";
      result += '\n';
    }
    return result + fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
  }

  /// The toolkit's headers lie beside its libraries.
  std::filesystem::path find_include_folder() const {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(nvrtcVersion), &library);
    std::error_code ignored;
    return std::filesystem::weakly_canonical(library.dli_fname, ignored).parent_path().parent_path() / "include";
  }

  RILL_NVRTC_FUNCTIONS(RILL_DECLARE_FUNCTION)  // NOLINT(readability-identifier-naming): NVRTC's names.
  std::string version;
  std::filesystem::path include_folder;
};

Nvrtc::Nvrtc(int driver_major) : functions_(std::make_unique<Functions>(load_library(driver_major))) {}

Nvrtc::~Nvrtc() = default;

std::string Nvrtc::compile(const KernelSource& source, int architecture) const {
  Compilation job{source.text, common_options(architecture)};
  job.options.insert(job.options.end(), {"--minimal", source.contract ? "--fmad=true" : "--fmad=false"});
  if (source.fast_math) job.options.emplace_back("--use_fast_math");
  const std::string key = fmt::format("NVRTC {} {}\n{}", functions_->version, fmt::join(job.options, " "), source.text);
  return cached_binary(key, [&] { return functions_->build(job); });
}

Nvrtc::Built Nvrtc::build(const NativeSource& source, const std::vector<std::string>& names, int architecture) const {
  Compilation job{"", common_options(architecture), names};
  // NVRTC refuses a second value of these.
  for (const std::string& option : source.options) {
    if (option.starts_with("-std") || option.starts_with("--std")) job.options[0].clear();
    if (option.starts_with("-arch") || option.starts_with("--gpu-architecture")) job.options[1].clear();
    if (option == "-w" || option == "--disable-warnings") job.options[3].clear();
  }
  std::erase(job.options, "");
  job.options.push_back("-I" + source.folder);
  job.options.insert(job.options.end(), source.options.begin(), source.options.end());
  const std::filesystem::path& toolkit = functions_->include_folder;
  job.options.insert(job.options.end(), {"-I" + toolkit.string(), "-I" + (toolkit / "cccl").string()});
  const std::string rest = fmt::format("NVRTC {} {}\n{}\n{}", functions_->version, fmt::join(job.options, " "),
                                       digest({prelude::native_std}), NativeSource().with_signatures(names, ""));
  Built built{source.cached(rest, [&] {
    job.text = source.with_signatures(names, "__device__");
    job.headers = IncludeScan(source).without_marks();
    job.headers["rill-std"] = fmt::format("#ifndef RILL_KERNEL_SOURCE\n{}\n#endif\n", prelude::native_std);
    for (const char* name : prelude::standard_headers) job.headers.try_emplace(name, "#include <rill-std>\n");
    return functions_->build(job);
  })};
  std::size_t start = 0;
  while (built.symbols.size() < names.size()) {
    const std::size_t end = built.binary.find('\n', start);
    built.symbols.push_back(built.binary.substr(start, end - start));
    start = end + 1;
  }
  built.binary.erase(0, start);
  return built;
}

}  // namespace rill::detail::cuda
