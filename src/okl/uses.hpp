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
    pass     ///< Its address is taken, or a function that may assign it gets it.
  };

  const Token& name;
  Kind kind;
  bool is_indirect;               ///< It is what the name points to that is used.
  int subscripts = 0;             ///< With a star before it as one.
  const Token* callee = nullptr;  ///< The function that has it in an argument, outside any subscript.
  bool starts_argument = false;
  bool is_subscripted = false;  ///< A `[` follows.
  bool feeds_itself = false;    ///< It is assigned a value that mentions it.
  int argument = 0;             ///< Its place among those of `callee`.
  bool has_member = false;      ///< A `.` or `->` follows it and its subscripts.
  const Token* method =
      nullptr;                   ///< The member function that is called on it, or on a member. For `name(` the bracket.
  bool may_be_target = false;    ///< It goes into a call whose result is assigned.
  bool may_be_followed = false;  ///< It is in a call's argument, or in parentheses that a star or subscript applies to.
};

/// Whether the statement is a call and no assignment.
bool is_a_call(Span statement);

/// Visits the uses in a statement's own tokens, but not those in its children.
void for_each_use(const Statement& statement, const std::function<void(const Use&)>& visit);
void for_each_use(Span expression, const std::function<void(const Use&)>& visit);

}  // namespace rill::detail::okl
