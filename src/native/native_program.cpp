// A kernel's signature comes from a compile that names it. The first kernel of a program takes one, which also lists
// the others; the second takes one more, for all of those. Only templates take one each.
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "compile/builtins.hpp"
#include "native/program_state.hpp"
#include "native/signature.hpp"

namespace rill::detail {
namespace {

/// The same words, at an address that lasts and that no other words have.
std::span<const std::uint64_t> kept_signature(std::span<const std::uint64_t> words) {
  static std::mutex mutex;
  static auto& all = *new std::set<std::vector<std::uint64_t>>;
  const std::lock_guard lock(mutex);
  return *all.emplace(words.begin(), words.end()).first;
}

class NativeProgram final : public ProgramState {
 public:
  NativeProgram(Engine& owner, NativeSource source) : ProgramState(owner), source_(std::move(source)) {}

  NativeTarget build(const std::string& name, Declared declared) override {
    const NativeCode kernel = find(name);
    const auto signature = kept_signature(declared.value_or(kernel.signature));
    const auto define = [&] { return define_native(kernel, signature); };
    return {.function = &function_for(define, kernel.code.get(), signature.data()),
            .engine = &engine,
            .signature = signature};
  }

  std::vector<std::string> names() override {
    if (!listed_) listed_ = module_for(source_, {})->listed;
    return *listed_;
  }

  bool is_concurrent() const noexcept override { return false; }

 private:
  NativeCode find(const std::string& name) {
    if (const auto known = kernels_.find(name); known != kernels_.end()) return known->second;
    const bool is_listed = listed_ && std::ranges::contains(*listed_, name);
    // A function that the source keeps to itself, such as a private member, must not stand in the way of the others.
    if (is_listed && !std::exchange(tried_all_, true) && try_to_build(*listed_) == nullptr) return find(name);
    const std::exception_ptr error = try_to_build({name});
    if (const auto known = kernels_.find(name); known != kernels_.end()) return known->second;
    names();
    if (error && (name.contains('<') || std::ranges::contains(*listed_, name))) std::rethrow_exception(error);
    throw CompileError(fmt::format("{} has no kernel '{}'; apart from templates and overloads it has {}", source_.path,
                                   name, listed_->empty() ? "none" : fmt::format("{}", fmt::join(*listed_, ", "))));
  }

  std::exception_ptr try_to_build(const std::vector<std::string>& wanted) try {
    const auto module = module_for(source_, wanted);
    if (!listed_) listed_ = module->listed;
    for (const NativeCode& kernel : module->kernels) {
      if (kernel.code) kernels_.try_emplace(kernel.name, kernel);
    }
    return nullptr;
  } catch (const CompileError&) {
    return std::current_exception();
  }

  const NativeSource source_;
  std::optional<std::vector<std::string>> listed_;
  std::map<std::string, NativeCode> kernels_;
  bool tried_all_ = false;
};

}  // namespace

std::shared_ptr<ProgramState> make_native_program(Engine& engine, NativeSource source) {
  return std::make_shared<NativeProgram>(engine, std::move(source));
}

}  // namespace rill::detail
