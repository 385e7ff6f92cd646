#pragma once

#include <array>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "okl/syntax.hpp"

namespace rill::detail::okl {

/// Names an expression among Formulas. Equal expressions have equal names.
using Formula = int;

/// Expressions of a kernel's numbers. Those of only its arguments and its host variables can be evaluated.
class Formulas {
 public:
  Formula constant(Value value);
  Formula integer(std::int64_t value) { return constant({Scalar::i64, value}); }
  /// A parameter or host variable, by its place among the values that evaluate() takes.
  Formula variable(int slot, Scalar type);
  /// A value that only the device knows, and that equals no other.
  Formula unknown(Scalar type = Scalar::i64);
  Formula cast(Scalar type, Formula a);
  Formula binary(Operator operation, Formula a, Formula b);
  Formula choice(Formula condition, Formula a, Formula b);
  /// To a whole number.
  Formula rounded(bool up, Formula a);
  /// a - b in 64 bits, with the unknowns cancelled where they do.
  Formula difference(Formula a, Formula b);

  bool is_known(Formula a) const { return nodes_[a].is_known; }
  Scalar type(Formula a) const { return nodes_[a].type; }
  std::optional<std::int64_t> fixed(Formula a) const;

  /// Null after a division by zero, or for a loop that would never end.
  std::optional<Value> evaluate(Formula formula, std::span<const Value> variables) const;

 private:
  enum class Kind : std::uint8_t { constant, variable, unknown, cast, binary, choice, rounded };

  struct Node {
    Kind kind;
    Scalar type;
    Operator operation{};
    std::array<int, 3> operands{-1, -1, -1};
    Value value{};  ///< Or the slot, or whether it rounds up.
    bool is_known = true;
    bool is_constant = true;
    int size = 1;  ///< As a tree.
  };

  /// The factor of each product of formulas.
  using Polynomial = std::map<std::vector<Formula>, std::uint64_t>;

  Formula add(Node node);
  std::optional<Value> evaluate(const Node& node, std::span<const Value> variables) const;
  Polynomial expand(Formula a) const;

  std::vector<Node> nodes_;
  std::map<std::tuple<Kind, Scalar, Operator, std::array<int, 3>, std::int64_t, std::int64_t>, Formula> known_;
};

}  // namespace rill::detail::okl
