#pragma once

#include <set>
#include <string>

#include "okl/uses.hpp"

namespace rill::detail::okl {

/// What the functions and types outside the kernels may do, by their names.
class Helpers {
 public:
  explicit Helpers(Span shared);

  /// Whether it is an argument for a reference that is not const.
  bool takes_reference(const Use& use) const { return is_among(references_, use); }
  /// Whether that may be a reference to a pointer.
  bool may_repoint(const Use& use) const { return is_among(repointing_, use); }
  /// Whether its function may assign through some pointer.
  bool takes_pointers(const Use& use) const {
    return use.callee != nullptr && with_pointers_.contains(use.callee->text);
  }

  /// Whether the member function that is called on it may change it, or may store through a pointer in it.
  bool changes(const Use& use) const { return use.method != nullptr && changing_.contains(use.method->text); }
  bool stores_through(const Use& use) const { return use.method != nullptr && storing_.contains(use.method->text); }

  bool holds_pointers(const Token& type) const { return holding_pointers_.contains(type.text); }

 private:
  using Parameters = std::set<std::pair<std::string, int>>;

  struct Definition {
    const Token* name;
    Span parameters;
    Span body;
    bool is_constant;
  };

  static bool is_among(const Parameters& parameters, const Use& use) {
    return use.callee != nullptr && use.starts_argument && parameters.contains({use.callee->text, use.argument});
  }

  void add_parameter(const std::string& function, int place, Span tokens);
  void add_effects(const Definition& definition);
  void add_struct(Span tokens, std::size_t keyword);

  Parameters references_{{"swap", 0}, {"swap", 1}};
  Parameters repointing_ = references_;
  std::set<std::string> with_pointers_{"modf", "frexp", "sincos", "sincosf", "memcpy", "memset"};
  std::set<std::string> changing_{"fill", "swap"};
  std::set<std::string> storing_;
  std::set<std::string> structs_;
  std::set<std::string> holding_pointers_;
  std::set<std::string> array_members_;
  std::set<std::string> pointer_members_;  ///< With those that hold some.
};

}  // namespace rill::detail::okl
