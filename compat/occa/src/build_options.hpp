#pragma once

#include <occa/json.hpp>
#include <rill/native.hpp>

namespace occa::detail {

/// A kernel's complete properties, for a mode on a device of that kind. Throws for one that is not supported.
rill::BuildOptions build_options(const json& props, const std::string& mode, std::string_view kind);

}  // namespace occa::detail
