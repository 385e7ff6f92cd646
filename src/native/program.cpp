#include <filesystem>
#include <map>
#include <rill/any_kernel.hpp>

#include "base/fork.hpp"
#include "native/build_source.hpp"
#include "native/program_state.hpp"
#include "runtime/future_state.hpp"
#include "trace/trace.hpp"

namespace rill {
namespace detail {
namespace {

template <class Read>
std::shared_ptr<ProgramState> make_program(Read read, const BuildOptions& options, Device device,
                                           const Origin& origin) {
  refuse_in_forked_child();
  try {
    NativeSource source = with_options(read(), options, origin);
    if (options.language == Language::okl || (options.language == Language::by_name && source.path.ends_with(".okl")))
      return make_okl_program(device.engine(), source, options);
    constexpr std::array languages{"C++", "CUDA", "OpenCL C"};
    const Dialect taken = device.engine().backend().traits().dialect;
    const Dialect named = source.path.ends_with(".cu") || source.path.ends_with(".cuh") ? Dialect::cuda
                          : source.path.ends_with(".cl")                                ? Dialect::opencl
                                                                                        : taken;
    if (named != taken) {
      throw CompileError(fmt::format("'{}' is {}, but the device is {}, which takes {}", source.path,
                                     languages[std::to_underlying(named)], device.name(),
                                     languages[std::to_underlying(taken)]));
    }
    return make_native_program(device.engine(), std::move(source));
  } catch (const CompileError&) {
    std::rethrow_exception(with_origin(std::current_exception(), origin));
  }
}

std::shared_ptr<FutureState> start_job(const std::shared_ptr<ProgramState>& program, const Origin& origin,
                                       std::function<std::shared_ptr<void>()> job) {
  refuse_in_forked_child();
  if (!program) fail<Error>(origin, "the program was moved from");
  if (program->is_concurrent()) return in_background(origin, std::move(job));
  // The program does not hold the future itself, or a failure that nobody reads would never be reported.
  const auto turn = std::make_shared<FutureState>();
  std::unique_lock lock(program->mutex);
  std::shared_ptr<FutureState> earlier = std::exchange(program->last_job, turn);
  lock.unlock();
  auto future = in_background(origin, std::move(job), std::move(earlier));
  future->on_complete([turn] { turn->complete(nullptr, nullptr); });
  return future;
}

}  // namespace

std::shared_ptr<const NativeModule> ProgramState::module_for(const NativeSource& source,
                                                             const std::vector<std::string>& names) {
  static std::mutex loaded_mutex;
  static auto& loaded =
      *new std::map<std::tuple<Engine*, std::vector<std::string>, std::string>, std::shared_ptr<const NativeModule>>;
  const auto contents = source.key();
  const auto key = std::tuple(&engine, names, contents.value_or(""));
  std::unique_lock lock(loaded_mutex);
  if (const auto known = loaded.find(key); known != loaded.end()) return known->second;
  lock.unlock();
  const TracedSpan span(Activity::compile, {source.path.c_str(), {}});
  auto module = std::make_shared<const NativeModule>(engine.backend().build(source, names));
  lock.lock();
  return contents ? loaded.try_emplace(key, module).first->second : module;
}

std::shared_ptr<FutureState> build_native(const std::shared_ptr<ProgramState>& program, std::string name,
                                          Declared signature, std::shared_ptr<void> (*make)(const NativeTarget&),
                                          CallSite site) {
  const Origin origin{"kernel", site};
  if (name.empty() || name.find_first_of(std::string_view("\n\r;\0", 4)) != std::string::npos)
    fail<CompileError>(origin, "'{}' is not a kernel's name", name);
  return start_job(program, origin, [program, name = std::move(name), signature, make] {
    return make(program->build(name, signature));
  });
}

}  // namespace detail

Program Program::from_file(const std::string& path, const BuildOptions& options, Device device, CallSite site) {
  const auto read = [&] { return detail::source_in(path); };
  return Program(detail::make_program(read, options, device, {"Program::from_file", site}));
}

Program Program::from_source(std::string text, const BuildOptions& options, Device device, CallSite site) {
  const auto read = [&] {
    return detail::NativeSource{"the source", detail::clean_source(std::move(text)), std::filesystem::current_path()};
  };
  return Program(detail::make_program(read, options, device, {"Program::from_source", site}));
}

Future<AnyKernel> Program::build_any(std::string name, CallSite site) const {
  const auto make = [](const detail::NativeTarget& target) -> std::shared_ptr<void> {
    return std::make_shared<AnyKernel>(target);
  };
  return Future<AnyKernel>(detail::build_native(state_, std::move(name), std::nullopt, make, site));
}

std::vector<std::string> Program::kernel_names() const {
  using Names = std::vector<std::string>;
  if (state_ && state_->is_concurrent()) return state_->names();
  const auto list = [program = state_] { return std::make_shared<Names>(program->names()); };
  return Future<Names>(detail::start_job(state_, {"kernel_names", {}}, list)).get();
}

}  // namespace rill
