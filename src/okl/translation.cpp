#include "okl/translation.hpp"

#include <fmt/ranges.h>
#include <xxhash.h>

#include <algorithm>
#include <rill/error.hpp>

#include "compile/prelude.hpp"
#include "okl/attributes.hpp"
#include "okl/emitter.hpp"
#include "okl/host_loops.hpp"
#include "okl/preprocess.hpp"

namespace rill::detail::okl {
namespace {

/// Sources test these, as OCCA defines them.
std::string predefined(Target target) {
  return std::string(
             "#define __OKL__ 1\n#define __OCCA__ 1\n#define OKL_VERSION 10600\n#define OCCA_MAJOR_VERSION 2\n"
             "#define OCCA_MINOR_VERSION 0\n#define OCCA_PATCH_VERSION 0\n#define OCCA_VERSION 20000\n") +
         (target == Target::cuda ? "#define OCCA_USING_GPU 1\n#define OKL_MODE \"CUDA\"\n"
                                 : "#define OKL_MODE \"OPENMP\"\n");
}

}  // namespace

Translation::Translation(const NativeSource& source, Target target, bool implied_barriers)
    : form_{source.path, "", source.folder}, target_(target), implied_barriers_(implied_barriers) {
  const Tokens tokens = preprocess(source, predefined(target), unit_.files);
  const std::string all = spell(tokens);
  const XXH128_hash_t hash = XXH3_128bits(all.data(), all.size());
  identity_ = fmt::format("{:x} {:x}", hash.high64, hash.low64);
  check_brackets(tokens);
  const Tokens lowered = lower_attributes(tokens);
  check_brackets(lowered);
  parse_unit(lowered, unit_);
  if (target == Target::host) {
    for (KernelSyntax& kernel : unit_.kernels) widen_tiles(kernel.body);
  }
  launches_ = find_launches(unit_);
  form_.options = target == Target::cuda
                      ? std::vector<std::string>{"--minimal"}
                      : std::vector<std::string>{"-fno-math-errno", "-fno-trapping-math",  "-fno-strict-aliasing",
                                                 "-fno-exceptions", "-fvisibility=hidden", "-pipe"};
  // The macros have been expanded, and the prelude needs its own standard.
  for (const std::string& option : source.options) {
    if (!option.starts_with("-D") && !option.starts_with("-U") && !option.starts_with("-std") &&
        !option.starts_with("--std"))
      form_.options.push_back(option);
  }
}

std::vector<std::string> Translation::kernel_names() const {
  std::vector<std::string> names;
  names.reserve(unit_.kernels.size());
  for (const KernelSyntax& kernel : unit_.kernels) names.push_back(kernel.name.text);
  return names;
}

std::size_t Translation::find(const std::string& name) const {
  const auto found = std::ranges::find(unit_.kernels, name, [](const KernelSyntax& one) { return one.name.text; });
  if (found != unit_.kernels.end()) return found - unit_.kernels.begin();
  throw CompileError(fmt::format("{} has no kernel '{}'; it has {}", form_.path, name,
                                 unit_.kernels.empty() ? "none" : fmt::format("{}", fmt::join(kernel_names(), ", "))));
}

std::vector<std::string> Translation::function_names(std::size_t kernel) const {
  std::vector<std::string> names(launches_[kernel].nests.size());
  for (std::size_t at = 0; at < names.size(); ++at) names[at] = Emitter::function_name(unit_.kernels[kernel], at);
  return names;
}

std::string Translation::text(std::size_t kernel) const {
  return target_ == Target::cuda ? emit_for_cuda(unit_, unit_.kernels[kernel], launches_[kernel], implied_barriers_)
                                 : emit_for_host(unit_, unit_.kernels[kernel], launches_[kernel]);
}

NativeSource Translation::native_source(std::size_t kernel) const {
  NativeSource source = form_;
  source.text = fmt::format("{}{}{}", prelude::native_std, prelude::okl, text(kernel));
  return source;
}

}  // namespace rill::detail::okl
