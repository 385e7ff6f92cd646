#include "okl/formulas.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace rill::detail::okl {
namespace {

/// A larger expression is left to the device. This bounds the time and the depth of an evaluation.
constexpr int most_nodes = 500;
constexpr std::size_t most_terms = 64;

}  // namespace

Formula Formulas::add(Node node) {
  for (const Formula operand : node.operands) {
    if (operand < 0) continue;
    node.is_known &= nodes_[operand].is_known;
    node.is_constant &= nodes_[operand].is_constant;
    node.size += nodes_[operand].size;
  }
  if (node.size > most_nodes) return unknown(node.type);
  if (node.is_constant && node.kind != Kind::constant) {
    if (const auto value = evaluate(node, {})) return constant(*value);
  }
  const auto [place, is_new] = known_.try_emplace({node.kind, node.type, node.operation, node.operands,
                                                   node.value.integer, std::bit_cast<std::int64_t>(node.value.real)},
                                                  static_cast<Formula>(nodes_.size()));
  if (is_new) nodes_.push_back(node);
  return place->second;
}

Formula Formulas::constant(Value value) { return add({.kind = Kind::constant, .type = value.type, .value = value}); }

Formula Formulas::variable(int slot, Scalar type) {
  return add({.kind = Kind::variable, .type = type, .value = {.integer = slot}, .is_constant = false});
}

Formula Formulas::unknown(Scalar type) {
  nodes_.push_back({.kind = Kind::unknown, .type = type, .is_known = false, .is_constant = false});
  return static_cast<Formula>(nodes_.size() - 1);
}

Formula Formulas::cast(Scalar type, Formula a) {
  return this->type(a) == type ? a : add({.kind = Kind::cast, .type = type, .operands = {a, -1, -1}});
}

Formula Formulas::binary(Operator operation, Formula a, Formula b) {
  return add({Kind::binary, result_type(operation, type(a), type(b)), operation, {a, b, -1}});
}

Formula Formulas::choice(Formula condition, Formula a, Formula b) {
  return add({.kind = Kind::choice, .type = std::max(type(a), type(b)), .operands = {condition, a, b}});
}

Formula Formulas::rounded(bool up, Formula a) {
  const Formula real = is_real(type(a)) ? a : cast(Scalar::f64, a);
  return add({.kind = Kind::rounded, .type = type(real), .operands = {real, -1, -1}, .value = {.integer = up ? 1 : 0}});
}

std::optional<std::int64_t> Formulas::fixed(Formula a) const {
  return nodes_[a].kind == Kind::constant ? std::optional(nodes_[a].value.as(Scalar::i64).integer) : std::nullopt;
}

Formulas::Polynomial Formulas::expand(Formula a) const {
  const Node& node = nodes_[a];
  if (node.kind == Kind::constant) return {{{}, static_cast<std::uint64_t>(node.value.integer)}};
  if (node.kind == Kind::cast && !is_real(type(node.operands[0]))) return expand(node.operands[0]);
  if (node.kind != Kind::binary || node.operation > Operator::multiply) return {{{a}, 1}};
  Polynomial left = expand(node.operands[0]);
  const Polynomial right = expand(node.operands[1]);
  if (node.operation != Operator::multiply) {
    for (const auto& [term, factor] : right) left[term] += node.operation == Operator::add ? factor : -factor;
    return left;
  }
  if (left.size() * right.size() > most_terms) return {{{a}, 1}};
  Polynomial product;
  for (const auto& [x, p] : left) {
    for (const auto& [y, q] : right) {
      std::vector<Formula> term;
      std::ranges::merge(x, y, std::back_inserter(term));
      product[term] += p * q;
    }
  }
  return product;
}

Formula Formulas::difference(Formula a, Formula b) {
  const Formula plain = binary(Operator::subtract, cast(Scalar::i64, a), cast(Scalar::i64, b));
  if (is_known(plain)) return plain;
  Formula sum = integer(0);
  for (const auto& [term, factor] : expand(plain)) {
    if (factor == 0) continue;
    Formula product = integer(static_cast<std::int64_t>(factor));
    for (const Formula atom : term) product = binary(Operator::multiply, product, cast(Scalar::i64, atom));
    sum = binary(Operator::add, sum, product);
  }
  return sum;
}

std::optional<Value> Formulas::evaluate(Formula formula, std::span<const Value> variables) const {
  return evaluate(nodes_[formula], variables);
}

std::optional<Value> Formulas::evaluate(const Node& node, std::span<const Value> variables) const {
  if (node.kind == Kind::constant) return node.value;
  if (node.kind == Kind::variable) return variables[node.value.integer];
  auto a = evaluate(node.operands[0], variables);
  if (!a) return a;
  if (node.kind == Kind::binary) {
    const auto b = evaluate(node.operands[1], variables);
    return b ? apply(node.operation, *a, *b) : b;
  }
  if (node.kind == Kind::rounded) a->real = node.value.integer != 0 ? std::ceil(a->real) : std::floor(a->real);
  if (node.kind == Kind::choice) a = evaluate(node.operands[a->is_true() ? 1 : 2], variables);
  return a ? a->as(node.type) : a;
}

}  // namespace rill::detail::okl
