#pragma once

#include <set>

#include "okl/helpers.hpp"
#include "okl/launches.hpp"
#include "okl/scopes.hpp"
#include "okl/uses.hpp"

namespace rill::detail::okl {

/// What the analysis of one kernel works on.
struct Analysis {
  const Helpers& helpers;
  Scopes& scopes;
  Launches& launches;
  const Unit& unit;
  std::set<std::string> changing{};   ///< The names that are, or may be, assigned anywhere in it.
  std::set<std::string> repointed{};  ///< Those that get a new value by `=`, themselves and not what they lead to.
  int time = 0;
  int inner_loops = 0;  ///< Outermost ones, so far.

  /// Adds the variable or type to the innermost scope.
  Symbol& declare(const Declaration& declaration, const Declarator& declarator) const;
  /// The use's own kind, or what a function may do to it. The symbol is null if it is not known.
  Use::Kind kind_of(const Use& use, const Symbol* symbol) const;
  bool is_updated_by_a_call(const Use& use, const Symbol& symbol) const;
  /// Whether a function may give the name itself a new value, if it is a pointer.
  bool may_repoint(const Use& use) const;
};

/// Where a statement is in its nest.
struct Place {
  const Statement* root = nullptr;
  int outer = 0;  ///< The number of such loops around it.
  int inner = 0;
  int axes = 0;                     ///< A bit for each that an @inner loop around it has.
  bool is_innermost = false;        ///< The nearest @inner loop around it has no other in it.
  Statement* sole_inner = nullptr;  ///< The @inner loop around it, if that has no other in it or around it.
  bool may_break = true;
  /// The scope and the time at which each plain loop around it, outside the @inner ones, began.
  std::vector<std::pair<int, int>> repeats{};
};

/// Of the statement's own tokens. Throws CompileError.
Effects find_effects(const Statement& statement, const Place& place, Analysis& analysis);

/// All of a Nest but what it takes from the host code.
Nest analyse_nest(Statement& root, Analysis& analysis);

}  // namespace rill::detail::okl
