#pragma once

#include "syntax/number.hpp"
#include "syntax/token.hpp"

namespace rill::detail::clc {

using namespace syntax;
// These hide others of the same names.
using syntax::apply, syntax::refuse, syntax::spell, syntax::Tokens;  // NOLINT(misc-unused-using-decls)

/// The tokens of C++20 that only the prelude's macros are left in; Boost.Wave knows an older language.
///
/// `>>` is two tokens, `#pragma unroll n` is `__unroll ( n )`, and attributes that change no result are left out.
Tokens tokenize(std::string_view source, Files& files);

}  // namespace rill::detail::clc
