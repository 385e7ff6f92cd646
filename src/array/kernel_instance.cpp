#include "array/index_call.hpp"
#include "array/reduce.hpp"
#include "base/settings.hpp"
#include "compile/builtins.hpp"
#include "compile/define.hpp"

namespace rill::detail {

KernelInstance& KernelInstance::operator=(const KernelInstance& other) noexcept {
  if (this == &other) return *this;
  text_ = other.text_;
  spelling_ = other.spelling_;
  options_ = other.options_;
  stream_ = other.stream_;
  function_ = other.function_.load();
  return *this;
}

KernelInstance KernelInstance::with(KernelOptions options, CallSite site) const {
  if (options.block_size < 0 || options.block_size > 1024 || options.block_size % 32 != 0) {
    fail<SettingError>({text_->name, site}, "block_size is {}, but it takes a multiple of 32 up to 1024, or 0",
                       options.block_size);
  }
  KernelInstance result(text_, spelling_, options);
  result.stream_ = stream_;
  return result;
}

KernelInstance KernelInstance::on(const Stream& stream) const {
  KernelInstance result = *this;
  result.stream_ = Ref<Counted>(&stream.state());
  return result;
}

const Function& KernelInstance::define(std::span<const Parameter> parameters, const Argument* arguments,
                                       int index_rank) const {
  if (text_ == nullptr || text_->name == nullptr) {
    throw Error(
        "a kernel was called before its definition was initialised; call it from main, or later in its own file");
  }
  const auto make = [&] {
    Function made = define_function(*text_, spelling_ != nullptr ? spelling_() : nullptr, options_, index_rank,
                                    parameters, arguments);
    made.checked = settings().checks && index_rank > 0;
    return made;
  };
  const Function& defined = function_for(make, text_, spelling_, options_.block_size, options_.fast_math);
  function_.store(&defined, std::memory_order_release);
  return defined;
}

void KernelInstance::call_map(std::span<const Parameter> parameters, const Argument* arguments, CallSite site) const {
  const Function& called = function(parameters, arguments, 0);
  const StreamChoice choice(stream_);
  detail::call_map(called, arguments, {called.name.c_str(), site});
}

void KernelInstance::call_index(RangeArgument range, std::span<const Parameter> parameters, const Argument* arguments,
                                CallSite site) const {
  const Function& called = function(parameters, arguments, range.shape.rank());
  const StreamChoice choice(stream_);
  IndexCall(called, range, arguments, {called.name.c_str(), site}).queue();
}

Handle KernelInstance::reduce_index(Reducer reducer, NumberType result, RangeArgument range,
                                    std::span<const Parameter> parameters, const Argument* arguments,
                                    CallSite site) const {
  const Function& called = function(parameters, arguments, range.shape.rank());
  const StreamChoice choice(stream_);
  return detail::reduce_index(called, reducer, result, range, arguments, {called.name.c_str(), site});
}

}  // namespace rill::detail
