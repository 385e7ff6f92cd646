#pragma once

#include <span>
#include <string>

#include "backend/backend.hpp"

namespace rill::detail {

std::string spell_parameter(std::uint64_t code);
std::string spell_signature(std::span<const std::uint64_t> codes);

/// The program may promise less than the source does, and either side may leave a pointer's type open.
bool fits(std::uint64_t declared, std::uint64_t actual);

/// The Function that calls the kernel with the parameters that the program declared for it.
/// Throws CompileError unless those fit the kernel's own.
Function define_native(const NativeCode& kernel, std::span<const std::uint64_t> declared);

}  // namespace rill::detail
