#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/kernel_spec.hpp"

namespace rill::detail {

/// A kernel, ready for a compiler.
struct KernelSource {
  std::string entry;  ///< The name of its `extern "C"` function.
  std::string text;
  int block_size;
  std::int64_t work_per_block;
  bool contract;  ///< A multiply and an add may become one operation.
  bool fast_math;
};

/// `dialect` is the part of the prelude that says how kernels run on the device.
KernelSource generate(const KernelSpec& spec, std::string_view dialect);

}  // namespace rill::detail
