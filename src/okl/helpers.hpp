#pragma once

#include <set>
#include <string>

#include "okl/syntax.hpp"

namespace rill::detail::okl {

/// What the functions and types outside the kernels may do, by their names.
class Helpers {
 public:
  explicit Helpers(Span shared);

  // Functions that may assign through a parameter.
  std::set<std::string> with_references{"swap"};
  std::set<std::string> with_pointers{"modf", "frexp", "sincos", "sincosf", "memcpy", "memset"};
  /// Those that may make a pointer lead elsewhere.
  std::set<std::string> repointing{"swap"};
  /// As member functions, these may change their object, or what it leads to.
  std::set<std::string> mutating{"fill", "swap"};
  /// Structs.
  std::set<std::string> holding_pointers;

 private:
  void add_parameter(const std::string& function, Span tokens);
  bool mutates(Span definition, Span body) const;
  void add_struct(Span tokens, std::size_t keyword);
};

}  // namespace rill::detail::okl
