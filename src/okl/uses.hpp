#pragma once

#include <functional>

#include "okl/statement.hpp"

namespace rill::detail::okl {

/// A mention of a name.
struct Use {
  enum class Kind : std::uint8_t {
    read,
    assign,
    update,  ///< By `+=`, `++` and the like.
    pass     ///< Whole or by address to a function, which may assign it.
  };

  const Token& name;
  Kind kind;
  bool is_indirect;  ///< It is what the name points to that is assigned.
};

/// Visits the uses in a statement's own tokens, but not those in its children.
void for_each_use(const Statement& statement, const std::function<void(const Use&)>& visit);
void for_each_use(Span expression, const std::function<void(const Use&)>& visit);

}  // namespace rill::detail::okl
