#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/kernel_spec.hpp"
#include "compile/dialect.hpp"

namespace rill::detail {

/// A kernel, ready for a compiler.
struct KernelSource {
  std::string entry;  ///< The name of its `extern "C"` function.
  std::string text;
  int block_size;
  std::int64_t work_per_block;
  bool contract;  ///< A multiply and an add may become one operation.
  bool fast_math;
  std::uint32_t size_bytes;                ///< Of its arguments.
  std::vector<std::uint32_t> addresses{};  ///< Where those are among them.
};

/// `emulates_threads` says that a GPU's dialect runs on a processor.
KernelSource generate(const KernelSpec& spec, Dialect dialect, bool emulates_threads);

}  // namespace rill::detail
