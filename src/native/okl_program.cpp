#include <map>

#include "native/okl_kernel.hpp"
#include "native/program_state.hpp"
#include "okl/translation.hpp"

namespace rill::detail {
namespace {

/// Each kernel is compiled by itself, so several take no longer than the slowest.
class OklProgram final : public ProgramState {
 public:
  OklProgram(Engine& owner, const NativeSource& source, const BuildOptions& options)
      : ProgramState(owner),
        one_thread_(options.one_thread),
        translation_(source, owner.backend().traits().dialect, options.implied_barriers) {}

  NativeTarget build(const std::string& name, Declared declared) override {
    const std::size_t at = translation_.find(name);
    const auto module = module_for(translation_.native_source(at), translation_.function_names(at));
    OklKernel made(name, translation_.launches(at), translation_.parameters(at), module->kernels, declared,
                   one_thread_);
    // Its Ops refer to it for as long as they like.
    using Key = std::tuple<const Code*, std::string, std::vector<std::uint64_t>, bool>;
    static std::mutex kept_mutex;
    static auto& kept = *new std::map<Key, OklKernel>;
    Key key{module->kernels[0].code.get(),
            translation_.identity(),
            {made.signature().begin(), made.signature().end()},
            one_thread_};
    const std::lock_guard lock(kept_mutex);
    const OklKernel& kernel = kept.try_emplace(std::move(key), std::move(made)).first->second;
    return {.engine = &engine, .okl = &kernel, .signature = kernel.signature()};
  }

  std::vector<std::string> names() override { return translation_.kernel_names(); }
  bool is_concurrent() const noexcept override { return true; }

 private:
  const bool one_thread_;
  const okl::Translation translation_;
};

}  // namespace

std::shared_ptr<ProgramState> make_okl_program(Engine& engine, const NativeSource& source,
                                               const BuildOptions& options) {
  return std::make_shared<OklProgram>(engine, source, options);
}

}  // namespace rill::detail
