#pragma once

#include <mutex>
#include <rill/native.hpp>

#include "compile/native_source.hpp"
#include "runtime/engine.hpp"

namespace rill::detail {

/// The parameters that a program has declared for a kernel, if it has.
using Declared = std::optional<std::span<const std::uint64_t>>;

/// A source in some language, for one device.
class ProgramState {
 public:
  explicit ProgramState(Engine& owner) : engine(owner) {}
  virtual ~ProgramState() = default;

  /// Both may compile, and throw CompileError.
  virtual NativeTarget build(const std::string& name, Declared declared) = 0;
  virtual std::vector<std::string> names() = 0;
  /// Whether calls of those may overlap.
  virtual bool is_concurrent() const noexcept = 0;

  Engine& engine;
  std::mutex mutex;                       ///< Guards `last_job`.
  std::shared_ptr<FutureState> last_job;  ///< Ends when the latest of the calls that take turns has.

 protected:
  /// Code is never unloaded, so a program that is made again and again finds the same.
  std::shared_ptr<const NativeModule> module_for(const NativeSource& source, const std::vector<std::string>& names);
};

std::shared_ptr<ProgramState> make_native_program(Engine& engine, NativeSource source);
/// Throws CompileError.
std::shared_ptr<ProgramState> make_okl_program(Engine& engine, const NativeSource& source, const BuildOptions& options);

}  // namespace rill::detail
