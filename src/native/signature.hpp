#pragma once

#include <span>
#include <string>

#include "backend/backend.hpp"

namespace rill::detail {

/// The Function that calls the kernel with the parameters that the program declared for it.
/// Throws CompileError unless those fit the kernel's own.
Function define_native(const NativeCode& kernel, std::span<const std::uint64_t> declared);

}  // namespace rill::detail
