#include "backend/opencl/compiler.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <rill/error.hpp>
#include <sstream>

#include "backend/opencl/program.hpp"
#include "backend/opencl/signatures.hpp"
#include "compile/cached_binary.hpp"
#include "compile/inline_includes.hpp"

namespace rill::detail::opencl {
namespace {

/// The cache holds each kernel's symbol, its count of parameters and their codes, and then the text.
clc::Translated cached_translation(const std::string& text, const std::vector<std::string>& names,
                                   clc::Features features) {
  const std::string key = fmt::format("OpenCL C {} {} {} {}\n{}", clc::version, features.doubles, features.wide_atomics,
                                      fmt::join(names, " "), text);
  std::istringstream stored(cached_binary(key, [&] {
    const clc::Translated translated = clc::translate(text, names, features);
    std::string all;
    for (const auto& [symbol, signature] : translated.kernels)
      all += fmt::format("{} {} {} ", symbol, signature.size(), fmt::join(signature, " "));
    return all + translated.text;
  }));
  clc::Translated result;
  result.kernels.resize(names.size());
  for (auto& [symbol, signature] : result.kernels) {
    std::size_t count = 0;
    stored >> symbol >> count;
    signature.resize(count);
    for (std::uint64_t& code : signature) stored >> code;
  }
  std::getline(stored >> std::ws, result.text, '\0');
  return result;
}

}  // namespace

std::string Compiler::options(std::span<const std::string> flags, bool fast_math) const {
  std::string all = "-w";
  if (std::ranges::none_of(flags, [](const std::string& flag) { return flag.starts_with("-cl-std"); }))
    all += " -cl-std=CL1.2";
  // The other fast options let the compiler regroup a sum, so that fusion would change its bits.
  if (fast_math) all += " -cl-denorms-are-zero";
  if (!fast_math && context_.hardware.rounds_correctly) all += " -cl-fp32-correctly-rounded-divide-sqrt";
  for (const std::string& flag : flags) {
    if (!flag.starts_with("-D") && !flag.starts_with("-I") && !flag.starts_with("-U")) all += " " + flag;
  }
  return all;
}

std::unique_ptr<Code> Compiler::generated(const KernelSource& source) {
  using Kind = Kernel::Slot::Kind;
  const Hardware& hardware = context_.hardware;
  if (std::cmp_greater(source.block_size, std::min(hardware.most_threads, hardware.most_block[0]))) {
    throw CompileError(fmt::format("the block size is {}, but the limit of {} for a work-group is {}",
                                   source.block_size, hardware.info.name,
                                   std::min(hardware.most_threads, hardware.most_block[0])));
  }
  const bool spills = source.size_bytes + 16 * source.addresses.size() > hardware.parameter_bytes;
  std::vector<Kernel::Slot> slots{{spills ? Kind::spilled : Kind::value, 0, source.size_bytes}};
  std::string parameters;
  std::string body;
  for (const std::uint32_t offset : source.addresses) {
    slots.push_back({Kind::pointer, offset});
    parameters += fmt::format(", char* at{}", offset);
    body += fmt::format("all.words[{}] = reinterpret_cast<std::uint64_t>(at{});\n", offset / 8, offset);
  }
  check_parameters(hardware, slots);
  const std::string text = fmt::format(
      "{0}struct RillArguments {{ std::uint64_t words[{1}]; }};\n"
      "__global__ __work_group({2}, 1, 1) void {3}(RillArguments{4} given{5}) {{\nRillArguments all = {4}given;\n{6}"
      "rill_run(reinterpret_cast<const char*>(&all));\n}}\n",
      source.text, source.size_bytes / 8, source.block_size, source.entry, spills ? "*" : "", parameters, body);
  const clc::Translated translated = cached_translation(text, {source.entry}, hardware.features);
  const auto program = cached_program(
      context_, fmt::format("#pragma OPENCL FP_CONTRACT {}\n{}", source.contract ? "ON" : "OFF", translated.text),
      options({}, source.fast_math));
  return std::make_unique<Kernel>(context_, memory_, find_kernel(program.get(), translated.kernels[0].symbol),
                                  std::move(slots), source.block_size, source.work_per_block);
}

NativeCode Compiler::load(cl_program program, const std::string& symbol, std::string name,
                          std::vector<std::uint64_t> signature, std::vector<Kernel::Slot> slots) {
  const auto kernel = std::make_shared<Kernel>(context_, memory_, find_kernel(program, symbol), std::move(slots));
  return {kernel, std::move(name), std::move(signature), kernel->limits()};
}

NativeModule Compiler::okl(const NativeSource& source, const std::vector<std::string>& names) {
  const clc::Translated translated = cached_translation(source.text, names, context_.hardware.features);
  for (const clc::Translated::Kernel& kernel : translated.kernels)
    check_parameters(context_.hardware, slots_of(kernel.signature));
  const auto program = cached_program(context_, translated.text, options(source.options));
  NativeModule module{.listed = names};
  for (std::size_t at = 0; at < names.size(); ++at) {
    const auto& [symbol, signature] = translated.kernels[at];
    module.kernels.push_back(load(program.get(), symbol, names[at], signature, slots_of(signature)));
  }
  return module;
}

/// A pointer to a slice may have any offset, and a sub-buffer may not. So each kernel is called by one that adds it.
NativeModule Compiler::opencl_c(const NativeSource& source, const std::vector<std::string>& names) {
  const std::string text = inline_includes(source);
  const std::string flags = options(source.options);
  const std::vector<Signature> signatures = read_signatures(context_, text, flags);
  NativeModule module;
  for (const Signature& signature : signatures) module.listed.push_back(signature.name);

  for (const std::string& name : names) {
    const auto found = std::ranges::find(signatures, name, &Signature::name);
    NativeCode& kernel = module.kernels.emplace_back(NativeCode{.name = name});
    if (found == signatures.end()) continue;
    std::vector<std::uint64_t> codes;
    std::vector<Kernel::Slot> slots;
    std::string parameters;
    std::string arguments;
    for (const Signature::Parameter& parameter : found->parameters) {
      const auto add = [&](fmt::format_string<std::string, std::string> declared,
                           fmt::format_string<std::string, std::string> passed) {
        const std::string own = fmt::format("rill_{}", slots.size());
        parameters += (slots.empty() ? "" : ", ") + fmt::format(declared, auto(parameter.type), auto(own));
        arguments += (slots.empty() ? "" : ", ") + fmt::format(passed, auto(parameter.type), auto(own));
      };
      if (parameter.type == "__local") {
        // A driver need only align it for the type that it points to, and none needs more than this one.
        add("{} ulong16* {}", "({} void*){}");
        slots.push_back({Kernel::Slot::Kind::local});
        continue;
      }
      if (parameter.code == rill_native::unusable)
        throw CompileError(
            fmt::format("'{}' takes a {}, but Rill passes only numbers, structs and arrays", name, parameter.type));
      (parameter.code & rill_native::pointer) != 0
          ? add("{0} char* {1}, long {1}_offset", "({0} void*)({1} + {1}_offset)")
          : add("{} {}", "{1}");
      codes.push_back(parameter.code);
      slots.push_back(slots_of(codes).back());
      if (parameter.type == "__constant") slots.back().kind = Kernel::Slot::Kind::constant;
    }
    check_parameters(context_.hardware, slots);
    const std::string symbol = "rill_" + name;
    const auto program =
        cached_program(context_,
                       fmt::format("{}\n#line 1 \"rill-call\"\n__kernel {} void {}({}) {{ {}({}); }}\n", text,
                                   found->attributes, symbol, parameters, name, arguments),
                       flags);
    kernel = load(program.get(), symbol, name, std::move(codes), std::move(slots));
  }
  return module;
}

}  // namespace rill::detail::opencl
