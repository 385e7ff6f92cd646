#pragma once

#include "compile/native_source.hpp"
#include "okl/syntax.hpp"

namespace rill::detail::okl {

/// The source's tokens after its macros and includes, through the cache. `predefined` is text that comes first.
/// Of the source's options it reads -D, -U and -I. Throws CompileError.
Tokens preprocess(const NativeSource& source, const std::string& predefined, Files& files);

}  // namespace rill::detail::okl
