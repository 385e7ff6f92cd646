#pragma once

#include <array>
#include <string>
#include <string_view>

#include "compile/dialect.hpp"

/// The text of the files in prelude/, which the build embeds.
namespace rill::detail::prelude {

/// What a generated kernel starts with.
std::string of(Dialect dialect);

extern const std::string_view maths;
extern const std::string_view scan;
extern const std::string_view products;
extern const std::string_view strips;
extern const std::string_view opencl_builtins;
// For users' own sources.
extern const std::string_view native_type;
extern const std::string_view native_cpu;
extern const std::string_view native_std;
extern const std::string_view okl;

/// NVRTC and OKL have no standard headers. These names stand for `native_std`.
// clang-format off
inline constexpr std::array standard_headers{
    "algorithm", "array", "cassert", "cfloat", "climits", "cmath", "complex", "cstddef", "cstdint", "cstdio", "cstdlib",
    "cstring", "limits", "numbers", "type_traits", "utility", "assert.h", "float.h", "limits.h", "math.h", "stddef.h",
    "stdint.h", "stdio.h", "stdlib.h", "string.h", "cuda.h", "cuda_runtime.h", "cuda_runtime_api.h",
    "device_launch_parameters.h", "cinttypes", "inttypes.h", "stdbool.h", "iostream"};
// clang-format on

}  // namespace rill::detail::prelude
