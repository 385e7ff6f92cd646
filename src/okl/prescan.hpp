#pragma once

#include <string>
#include <string_view>

namespace rill::detail::okl {

/// Comes before the name in each #define. Wave refuses a second definition, which real sources have, so each is made
/// under this name first and then takes the place of the old one.
inline constexpr std::string_view definition_mark = "rill_define_";

/// Takes the place of __FILE__, for which Wave would give its own name of the file.
inline constexpr std::string_view file_macro = "rill_file_macro";

/// Ends a #pragma within parentheses, since a macro's arguments lose their line ends.
inline constexpr std::string_view pragma_end = "rill_end_of_pragma";

/// The text as Wave takes it, with every token in its place: no comments, which may be in any encoding, marked
/// definitions, numbers and directives in their older spellings, and a last newline. Throws CompileError.
std::string prescan(std::string_view text, const std::string& path);

}  // namespace rill::detail::okl
