#pragma once

#include "compile/dialect.hpp"
#include "compile/native_source.hpp"
#include "okl/launches.hpp"

namespace rill::detail::okl {

/// An OKL source that keeps the language's rules. It does not change, so any thread may use it.
class Translation {
 public:
  /// Throws CompileError, with the file, line and column.
  Translation(const NativeSource& source, Dialect target, bool implied_barriers = true);
  Translation(const Translation&) = delete;
  Translation& operator=(const Translation&) = delete;

  /// Equal for sources of the same tokens.
  const std::string& identity() const noexcept { return identity_; }
  std::vector<std::string> kernel_names() const;
  /// The place of the kernel among those. Throws CompileError.
  std::size_t find(const std::string& name) const;
  std::size_t parameters(std::size_t kernel) const { return unit_.kernels[kernel].parameters.size(); }
  const Launches& launches(std::size_t kernel) const { return launches_[kernel]; }
  /// One for each of the kernel's nests.
  std::vector<std::string> function_names(std::size_t kernel) const;
  /// The C++ or CUDA that follows the prelude. Throws CompileError.
  std::string text(std::size_t kernel) const;
  /// What the device's compiler gets.
  NativeSource native_source(std::size_t kernel) const;

 private:
  NativeSource form_;  ///< Without a text.
  Dialect target_;
  bool implied_barriers_;
  std::string identity_;
  Unit unit_;
  std::vector<Launches> launches_;
};

}  // namespace rill::detail::okl
