// A kernel's signature comes from a compile that names it. The first kernel of a program takes one, which also lists
// the others; the second takes one more, for all of those. Only templates take one each.
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <rill/native.hpp>

#include "base/bytes.hpp"
#include "base/fork.hpp"
#include "compile/builtins.hpp"
#include "native/signature.hpp"
#include "runtime/engine.hpp"
#include "runtime/future_state.hpp"

namespace rill {
namespace detail {

class ProgramState {
 public:
  ProgramState(Engine& owner, NativeSource source) : engine(owner), source_(std::move(source)) {}

  /// One call at a time.
  NativeCode find(const std::string& name) {
    if (const auto known = kernels_.find(name); known != kernels_.end()) return known->second;
    const bool is_listed = listed_ && std::ranges::find(*listed_, name) != listed_->end();
    // A function that the source keeps to itself, such as a private member, must not stand in the way of the others.
    if (is_listed && !std::exchange(tried_all_, true) && try_to_build(*listed_) == nullptr) return find(name);
    const std::exception_ptr error = try_to_build({name});
    if (const auto known = kernels_.find(name); known != kernels_.end()) return known->second;
    if (!listed_) listed_ = module_for({})->listed;
    if (error && (name.find('<') != std::string::npos || std::ranges::find(*listed_, name) != listed_->end()))
      std::rethrow_exception(error);
    throw CompileError(fmt::format("{} has no kernel '{}'; apart from templates and overloads it has {}", source_.path,
                                   name, listed_->empty() ? "none" : fmt::format("{}", fmt::join(*listed_, ", "))));
  }

  Engine& engine;
  std::mutex mutex;                         ///< Guards `last_build`.
  std::shared_ptr<FutureState> last_build;  ///< Ends when the latest call of find() has.

 private:
  std::exception_ptr try_to_build(const std::vector<std::string>& names) try {
    const auto module = module_for(names);
    if (!listed_) listed_ = module->listed;
    for (const NativeCode& kernel : module->kernels) {
      if (kernel.code) kernels_.try_emplace(kernel.name, kernel);
    }
    return nullptr;
  } catch (const CompileError&) {
    return std::current_exception();
  }

  /// Code is never unloaded, so a program that is made again and again must find the same.
  std::shared_ptr<const NativeModule> module_for(const std::vector<std::string>& names) {
    static std::mutex loaded_mutex;
    static auto& loaded =
        *new std::map<std::tuple<Engine*, std::vector<std::string>, std::string>, std::shared_ptr<const NativeModule>>;
    const auto contents = source_.key();
    const auto key = std::tuple(&engine, names, contents.value_or(""));
    std::unique_lock lock(loaded_mutex);
    if (const auto known = loaded.find(key); known != loaded.end()) return known->second;
    lock.unlock();
    auto module = std::make_shared<const NativeModule>(engine.backend().build(source_, names));
    lock.lock();
    return contents ? loaded.try_emplace(key, module).first->second : module;
  }

  const NativeSource source_;
  std::optional<std::vector<std::string>> listed_;
  std::map<std::string, NativeCode> kernels_;
  bool tried_all_ = false;
};

namespace {

std::shared_ptr<ProgramState> make_program(Device device, NativeSource source, const BuildOptions& options,
                                           const Origin& origin) {
  refuse_in_forked_child();
  const auto is_word = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_(), .").find(c) != std::string_view::npos;
  };
  for (const auto& [name, value] : options.defines) {
    if (name.empty() || !std::ranges::all_of(name, is_word) ||
        value.find_first_of(std::string_view("\n\r\0", 3)) != std::string::npos) {
      fail<SettingError>(origin, "'{}' cannot be defined as '{}'; a define takes a macro's name and one line", name,
                         value);
    }
    source.options.push_back(fmt::format("-D{}={}", name, value));
  }
  for (const std::string& folder : options.include_paths)
    source.options.push_back("-I" + (std::filesystem::current_path() / folder).string());
  source.options.insert(source.options.end(), options.flags.begin(), options.flags.end());
  return std::make_shared<ProgramState>(device.engine(), std::move(source));
}

template <class Read>
std::string with_place(const Origin& origin, Read read) {
  try {
    return read();
  } catch (const Error&) {
    std::rethrow_exception(with_origin(std::current_exception(), origin));
  }
}

}  // namespace

std::shared_ptr<FutureState> build_native(const std::shared_ptr<ProgramState>& program, std::string name,
                                          std::span<const std::uint64_t> signature,
                                          std::shared_ptr<void> (*make)(const NativeTarget&), CallSite site) {
  const Origin origin{"kernel", site};
  refuse_in_forked_child();
  if (!program) fail<Error>(origin, "the program was moved from");
  if (name.empty() || name.find_first_of(std::string_view("\n\r;\0", 4)) != std::string::npos)
    fail<CompileError>(origin, "'{}' is not a kernel's name", name);
  const auto build = [program, name = std::move(name), signature, make] {
    const NativeCode kernel = program->find(name);
    const Function& function =
        function_for([&] { return define_native(kernel, signature); }, kernel.code.get(), signature.data());
    return make({&function, &program->engine});
  };
  // The program does not hold the future itself, or a failure that nobody reads would never be reported.
  const auto turn = std::make_shared<FutureState>();
  std::unique_lock lock(program->mutex);
  std::shared_ptr<FutureState> earlier = std::exchange(program->last_build, turn);
  lock.unlock();
  auto future = in_background(origin, build, std::move(earlier));
  future->on_complete([turn] { turn->complete(nullptr, nullptr); });
  return future;
}

}  // namespace detail

Program Program::from_file(const std::string& path, const BuildOptions& options, Device device, CallSite site) {
  const detail::Origin origin{"Program::from_file", site};
  std::string text = detail::with_place(origin, [&] { return detail::read_source(path); });
  if ((path.ends_with(".cu") || path.ends_with(".cuh")) && device.kind() != "cuda") {
    detail::fail<CompileError>(origin, "'{}' is CUDA, but the device is {}, which takes C++", path, device.name());
  }
  return Program(detail::make_program(device, {path, std::move(text), std::filesystem::absolute(path).parent_path()},
                                      options, origin));
}

Program Program::from_source(std::string text, const BuildOptions& options, Device device, CallSite site) {
  const detail::Origin origin{"Program::from_source", site};
  text = detail::with_place(origin, [&] { return detail::clean_source(std::move(text)); });
  return Program(
      detail::make_program(device, {"the source", std::move(text), std::filesystem::current_path()}, options, origin));
}

}  // namespace rill
