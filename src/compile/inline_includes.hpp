#pragma once

#include "compile/native_source.hpp"

namespace rill::detail {

/// The source as one text, with its defines, its preamble and the files that it includes by name. It is for compilers
/// whose options are one string, in which a path with a space has no portable spelling. Throws CompileError.
std::string inline_includes(const NativeSource& source);

}  // namespace rill::detail
