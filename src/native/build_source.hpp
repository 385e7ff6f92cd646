#pragma once

#include <rill/native.hpp>

#include "base/message.hpp"
#include "compile/native_source.hpp"

namespace rill::detail {

/// Reads the file. Throws CompileError.
NativeSource source_in(const std::string& path);
/// The source with the options that decide its text. Throws SettingError.
NativeSource with_options(NativeSource source, const BuildOptions& options, const Origin& origin);

}  // namespace rill::detail
