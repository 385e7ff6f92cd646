#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/function.hpp"

namespace rill::detail {

/// Makes a Function of what a macro captured. `spelling` names the template arguments, if there are any.
/// `arguments` are those of any call; they show where the views are in a struct.
Function define_function(const KernelText& text, const char* spelling, KernelOptions options, int index_rank,
                         std::span<const Parameter> parameters, const Argument* arguments);

/// One of Rill's own. `signature_and_body` is `(parameters) { body }`, and may use the prelude's rill::kernel.
Function define_builtin(std::string_view name, std::string_view signature_and_body, int index_rank,
                        std::span<const Parameter> parameters);

}  // namespace rill::detail
