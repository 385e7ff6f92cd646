#include <map>
#include <mutex>
#include <tuple>

#include "base/fork.hpp"
#include "base/message.hpp"
#include "compile/define.hpp"

namespace rill::detail {

KernelInstance& KernelInstance::operator=(const KernelInstance& other) noexcept {
  if (this == &other) return *this;
  text_ = other.text_;
  spelling_ = other.spelling_;
  options_ = other.options_;
  function_ = nullptr;
  return *this;
}

KernelInstance KernelInstance::with(KernelOptions options, CallSite site) const {
  if (options.block_size < 0 || options.block_size > 1024 || options.block_size % 32 != 0) {
    fail<SettingError>({text_->name, site}, "block_size is {}, but it takes a multiple of 32 up to 1024, or 0",
                       options.block_size);
  }
  return {text_, spelling_, options};
}

const Function& KernelInstance::define(std::span<const Parameter> parameters, const Argument* arguments,
                                       int index_rank) const {
  struct Known {
    std::mutex mutex;
    std::map<std::tuple<const KernelText*, std::uintptr_t, int, bool>, Function> functions;
  };
  static auto& known = *new Known;

  refuse_in_forked_child();
  if (text_ == nullptr || text_->name == nullptr) {
    throw Error(
        "a kernel was called before its definition was initialised; call it from main, or later in its own file");
  }
  const std::tuple key(text_, reinterpret_cast<std::uintptr_t>(spelling_), options_.block_size, options_.fast_math);
  std::unique_lock lock(known.mutex);
  auto found = known.functions.find(key);
  if (found == known.functions.end()) {
    lock.unlock();  // Finding a struct's views runs its copy constructor.
    Function function = define_function(*text_, spelling_ != nullptr ? spelling_() : nullptr, options_, index_rank,
                                        parameters, arguments);
    lock.lock();
    found = known.functions.try_emplace(key, std::move(function)).first;
  }
  function_.store(&found->second, std::memory_order_release);
  return found->second;
}

}  // namespace rill::detail
