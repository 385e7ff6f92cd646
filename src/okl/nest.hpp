#pragma once

#include <set>

#include "okl/launches.hpp"
#include "okl/scopes.hpp"

namespace rill::detail::okl {

/// What the analysis of one kernel works on.
struct Analysis {
  Scopes& scopes;
  Launches& launches;
  std::set<std::string> changing;  ///< The names that are, or may be, assigned anywhere in it.

  /// Adds the variable or type to the innermost scope.
  Symbol& declare(const Declaration& declaration, const Declarator& declarator) const;
};

/// All of a Nest but what it takes from the host code.
Nest analyse_nest(Statement& root, const Analysis& analysis);

}  // namespace rill::detail::okl
