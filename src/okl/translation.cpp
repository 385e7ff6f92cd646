#include "okl/translation.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <rill/error.hpp>

#include "base/bytes.hpp"
#include "compile/prelude.hpp"
#include "okl/attributes.hpp"
#include "okl/emitter.hpp"
#include "okl/host_loops.hpp"
#include "okl/preprocess.hpp"
#include "okl/turned_tables.hpp"

namespace rill::detail::okl {
namespace {

/// Sources test these, as OCCA defines them.
std::string predefined(Dialect target) {
  return std::string(
             "#define __OKL__ 1\n#define __OCCA__ 1\n#define OKL_VERSION 10600\n#define OCCA_MAJOR_VERSION 2\n"
             "#define OCCA_MINOR_VERSION 0\n#define OCCA_PATCH_VERSION 0\n#define OCCA_VERSION 20000\n") +
         fmt::format("{}#define OKL_MODE \"{}\"\n", target != Dialect::host ? "#define OCCA_USING_GPU 1\n" : "",
                     std::array{"OPENMP", "CUDA", "OPENCL"}[static_cast<std::size_t>(target)]);
}

bool is_of_a_gpu_language(const Token& token) {
  if (token.kind == Token::Kind::directive) return !token.text.starts_with("#pragma");
  return token.is_any({"threadIdx", "blockIdx", "blockDim", "gridDim", "asm", "rill_opencl"}) ||
         (token.text.starts_with("__") && !token.text.starts_with("__restrict"));
}

/// CUDA has these, and each costs the host's compiler time.
std::string vector_types(const Unit& unit, std::string_view text) {
  std::string definitions;
  const std::string shared = spell(unit.shared);
  for (const std::string_view element : {"char", "short", "int", "long", "float", "double"}) {
    for (const std::string_view sign : {"", "u"}) {
      for (int size = 2; size <= 4 && (sign.empty() || (element != "float" && element != "double")); ++size) {
        const std::string name = fmt::format("{}{}{}", sign, element, size);
        if (!text.contains(name) || shared.contains("struct " + name + " ") ||
            shared.find("} " + name + " ;") != std::string::npos)
          continue;
        definitions +=
            fmt::format("RILL_OKL_VECTOR({}, {} {}, {})\n", name, sign.empty() ? "" : "unsigned", element, size);
      }
    }
  }
  return definitions;
}

}  // namespace

Translation::Translation(const NativeSource& source, Dialect target, bool implied_barriers)
    : form_{source.path, "", source.folder}, target_(target), implied_barriers_(implied_barriers) {
  const Tokens tokens = preprocess(source, predefined(target), unit_.files);
  identity_ = digest({spell(tokens)});
  check_brackets(tokens);
  const Tokens lowered = lower_attributes(tokens);
  check_brackets(lowered);
  parse_unit(lowered, unit_);
  unit_.helpers_loop =
      std::ranges::any_of(unit_.shared, [](const Token& token) { return token.is_any({"for", "while", "goto"}); });
  unit_.may_see_threads = std::ranges::any_of(lowered, is_of_a_gpu_language);
  const auto restricts = [](const std::string& text) { return text.contains("restrict"); };
  form_.waits_first = unit_.waits_first = target == Dialect::cuda && !unit_.may_see_threads &&
                                          std::ranges::none_of(lowered, restricts, &Token::text) &&
                                          std::ranges::none_of(source.options, restricts);
  if (target == Dialect::host) {
    for (KernelSyntax& kernel : unit_.kernels) widen_tiles(kernel.body);
  }
  launches_ = find_launches(unit_);
  if (target == Dialect::host) std::ranges::for_each(unit_.kernels, turn_tables);
  form_.is_okl = true;
  if (target == Dialect::cuda) form_.options = {"--minimal"};
  if (target == Dialect::host) {
    form_.options = {"-fno-math-errno", "-fno-trapping-math",  "-fno-strict-aliasing",
                     "-fno-exceptions", "-fvisibility=hidden", "-pipe"};
  }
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
  const KernelSyntax& syntax = unit_.kernels[kernel];
  const std::string text = target_ == Dialect::host
                               ? emit_for_host(unit_, syntax, launches_[kernel])
                               : emit_for_gpu(unit_, syntax, launches_[kernel], target_, implied_barriers_);
  return target_ == Dialect::cuda ? text : vector_types(unit_, text) + text;
}

NativeSource Translation::native_source(std::size_t kernel) const {
  NativeSource source = form_;
  source.text = fmt::format("{}{}{}{}", target_ == Dialect::opencl ? prelude::opencl_builtins : "", prelude::native_std,
                            prelude::okl, text(kernel));
  return source;
}

}  // namespace rill::detail::okl
