#pragma once

#include "syntax/number.hpp"
#include "syntax/token.hpp"

namespace rill::detail::okl {

using namespace syntax;
// These hide others of the same names.
using syntax::apply, syntax::refuse, syntax::spell, syntax::Tokens;  // NOLINT(misc-unused-using-decls)

}  // namespace rill::detail::okl
