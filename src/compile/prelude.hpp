#pragma once

#include <string_view>

/// The text of the files in prelude/, which the build embeds.
namespace rill::detail::prelude {

extern const std::string_view common;
extern const std::string_view maths;
extern const std::string_view cpu;
extern const std::string_view cuda;
// For users' own sources.
extern const std::string_view native_type;
extern const std::string_view native_cpu;
extern const std::string_view native_std;

}  // namespace rill::detail::prelude
