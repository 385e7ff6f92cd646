#pragma once

#include <optional>

#include "okl/syntax.hpp"

namespace rill::detail::okl {

struct Declarator {
  Token name;
  Tokens before;  ///< Stars and their qualifiers.
  Tokens after;   ///< Extents.
  Tokens value;   ///< The initialiser, less its `=`.

  bool is_pointer() const;
  bool is_reference() const;
  int rank() const;
};

struct Declaration {
  enum class Storage : std::uint8_t { plain, shared, exclusive };

  Tokens type;
  std::vector<Declarator> declarators;
  Storage storage = Storage::plain;

  bool has(std::string_view specifier) const;
  bool is_constant() const { return has("const") || has("constexpr"); }
};

/// Null if the tokens, which have no closing `;`, declare no variable or type name.
std::optional<Declaration> parse_declaration(Span given);

}  // namespace rill::detail::okl
