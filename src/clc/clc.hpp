#pragma once

// Kernels are C++, and OpenCL 1.2 takes only C. This translates the part of C++ that docs/opencl.md lists, so the
// prelude, the generator and the OKL translator serve OpenCL as they are.
//
// Beside CUDA's `__global__` and `__shared__`, the prelude may use these:
//
//   __builtin                    declares a function of OpenCL C
//   __opencl("text")             is an unsigned constant of OpenCL C
//   __uint4                      is its vector of 16 bytes
//   __work_group(x, y, z)        fixes a kernel's work-group size
//   __parameter_of(function, n)  is the type of a function's parameter

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rill::detail::clc {

/// Changes with the translator's own source.
extern const std::string_view version;

struct Features {
  bool doubles = true;
  bool wide_atomics = true;
};

struct Translated {
  struct Kernel {
    std::string symbol;
    /// As native_type.hpp spells it. In OpenCL C each pointer is two parameters: a buffer, and a `long` offset in
    /// bytes.
    std::vector<std::uint64_t> signature;
  };

  std::string text;
  std::vector<Kernel> kernels;
};

/// OpenCL C for the `__global__` functions of those names, and for what they use. Nothing else in the source is
/// checked. Throws CompileError, with the file and line of what OpenCL or the device cannot take.
Translated translate(std::string_view source, const std::vector<std::string>& kernels, Features features);

}  // namespace rill::detail::clc
