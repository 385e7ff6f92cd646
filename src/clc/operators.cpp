// The operators. On numbers they are C's own, and constants are worked out here.

#include <cmath>

#include "clc/translator.hpp"

namespace rill::detail::clc {
namespace {

struct Infix {
  int precedence;
  std::optional<Operator> operation{};
};

const Infix* infix_for(std::string_view sign) {
  using enum Operator;
  // clang-format off
  static const std::map<std::string_view, Infix> all{
      {"||", {1}}, {"&&", {2}}, {"|", {3, bit_or}}, {"^", {4, bit_xor}}, {"&", {5, bit_and}},
      {"==", {6, equal}}, {"!=", {6, unequal}},
      {"<", {7, less}}, {">", {7, greater}}, {"<=", {7, at_most}}, {">=", {7, at_least}},
      {"<<", {8, shift_left}}, {">>", {8, shift_right}}, {"+", {9, add}}, {"-", {9, subtract}},
      {"*", {10, multiply}}, {"/", {10, divide}}, {"%", {10, remainder}}};
  // clang-format on
  const auto found = all.find(sign);
  return found == all.end() ? nullptr : &found->second;
}

/// Makes its text one that C can assign to, which that of `a ? b : c` or `a = b` is not.
void make_writable(Expression& target, const Token& where) {
  if (!target.is_object || target.type->is_const() || target.type->is(Type::Kind::array))
    refuse(where, fmt::format("'{}' cannot change this {}", where.text, describe(target.type)));
  if (!target.address.empty()) target.text = "(*" + target.address + ")";
}

/// The target after `text` has changed it.
Expression changed(const Expression& target, const std::string& text) {
  return {.text = "(" + text + ")",
          .type = target.type,
          .places = target.places,
          .is_object = true,
          .address = fmt::format("({}, &{})", text, target.text)};
}

}  // namespace

/// 0 unless it is that of a binary operator which assigns nothing.
int Translator::precedence(std::string_view sign) {
  return infix_for(sign) != nullptr ? infix_for(sign)->precedence : 0;
}

Expression Translator::truth(Expression value, const Token& where) {
  return convert(std::move(value), types_.named("bool"), where);
}

Expression Translator::prefix(const Token& sign, Expression value, Scope* scope) {
  if (value.type == nullptr) refuse(sign, "OpenCL cannot take a braced list here");
  if (auto result = call_operator(sign, sign.text, {value}, scope)) return std::move(*result);
  if (sign == "*") return pointee(value, sign);
  if (sign == "&") return address_of(value, sign);
  value = sign == "!" ? truth(std::move(value), sign) : decay(std::move(value), sign);
  if (!value.type->is_number())
    refuse(sign, fmt::format("no '{}' for OpenCL kernels takes {}", sign.text, describe(value.type)));
  const Type* type = sign == "!" ? value.type : types_.of(value.type->promoted());
  if (!value.constant) return {fmt::format("({} {})", sign.text, value.text), type};
  const Value number = *value.constant;
  if (sign == "+") return literal(number, type);
  if (sign == "!") return literal({Scalar::i32, 1 - number.integer}, type);
  if (sign == "~") return literal({number.type, ~number.integer}, type);
  return literal({number.type, static_cast<std::int64_t>(-static_cast<std::uint64_t>(number.integer)), -number.real},
                 type);
}

Expression Translator::step(const Token& sign, Expression value, bool is_after, Scope* scope) {
  Arguments operands{value};
  if (is_after) operands.push_back(literal({}, types_.of(Scalar::i32)));
  if (auto result = call_operator(sign, sign.text, std::move(operands), scope)) return std::move(*result);
  make_writable(value, sign);
  if (!is_after) return changed(value, sign.text + value.text);
  return {"(" + value.text + sign.text + ")", value.type->plain, {in_private, value.places.to}};
}

Expression Translator::infix(const Token& where, const std::string& sign, Expression left, Expression right,
                             Scope* scope) {
  if (left.type == nullptr) refuse(where, "OpenCL cannot take a braced list here");
  if (sign == ",") {
    return {.text = std::move(left.text) + ", " + right.text, .type = right.type, .places = right.places};
  }
  if (left.type->record != nullptr || (right.type != nullptr && right.type->record != nullptr)) {
    const bool is_copy = sign == "=" && right.type != nullptr && right.type->plain == left.type->plain &&
                         !members(left.type, where)->names.contains("operator=");
    if (auto result = is_copy ? std::nullopt : call_operator(where, sign, {left, right}, scope))
      return std::move(*result);
    if (auto equal = sign == "!=" ? call_operator(where, "==", {left, right}, scope) : std::nullopt)
      return {"(!" + equal->text + ")", equal->type};
  }
  if (precedence(sign) == 0) return assign(where, sign, std::move(left), std::move(right));
  if (sign != "&&" && sign != "||")
    return arithmetic(where, sign, decay(std::move(left), where), decay(std::move(right), where));
  left = truth(std::move(left), where);
  right = truth(std::move(right), where);
  if (left.constant) return left.constant->is_true() == (sign == "||") ? left : right;
  return {std::move(left.text) + " " + sign + " " + right.text, left.type};
}

Expression Translator::arithmetic(const Token& where, const std::string& sign, Expression left, Expression right) {
  const Operator operation = *infix_for(sign)->operation;
  const bool compares = operation >= Operator::less && operation <= Operator::unequal;
  Expression result;
  if (left.type->is_number() && right.type->is_number()) {
    result.type = compares ? types_.named("bool")
                           : types_.of(result_type(operation, left.type->promoted(), right.type->promoted()));
    const auto value =
        left.constant && right.constant ? apply(operation, *left.constant, *right.constant) : std::nullopt;
    if (value && !std::isnan(value->real)) return literal(*value, result.type);
  } else if (left.type->is_pointer() && right.type->is_pointer()) {
    if (left.type->is(Kind::null) || right.type->is(Kind::null))
      (left.type->is(Kind::null) ? left : right).text = "0";
    else
      output_.join(left.places.to, right.places.to, where);
    result.type = compares ? types_.named("bool") : types_.of(Scalar::i64);
  } else if ((left.type->is_pointer() && right.type->is_integral()) ||
             (left.type->is_integral() && right.type->is_pointer())) {
    const Expression& pointer = left.type->is_pointer() ? left : right;
    result = {.type = compares ? types_.named("bool") : pointer.type, .places = pointer.places};
  } else {
    refuse(where,
           fmt::format("no '{}' for OpenCL kernels takes {} and {}", sign, describe(left.type), describe(right.type)));
  }
  result.text = std::move(left.text) + " " + sign + " " + right.text;
  return result;
}

Expression Translator::assign(const Token& where, const std::string& sign, Expression left, Expression right) {
  make_writable(left, where);
  if (sign == "=") {
    right = convert(std::move(right), left.type, where);
    if (left.type->is_pointer()) output_.join(left.places.to, right.places.to, where);
    return changed(left, left.text + " = " + right.text);
  }
  right = decay(std::move(right), where);
  if (left.type->is(Kind::record) || !right.type->is_number())
    refuse(where,
           fmt::format("no '{}' for OpenCL kernels takes {} and {}", sign, describe(left.type), describe(right.type)));
  if (!left.type->is(Kind::boolean)) return changed(left, fmt::format("{} {} {}", left.text, sign, right.text));
  const std::string name = new_name("target");
  current_->temporaries += fmt::format("\n{};", spell(types_.reference(left.type), name, left.places, where));
  return changed(left, fmt::format("{0} = &{1}, *{0} = (*{0} {2} ({3})) != 0", name, left.text,
                                   sign.substr(0, sign.size() - 1), right.text));
}

Expression Translator::either(const Token& where, Expression condition, Expression yes, Expression no) {
  condition = truth(std::move(condition), where);
  const bool is_object = yes.is_object && no.is_object && yes.type == no.type && !yes.type->is(Kind::array) &&
                         !yes.constant && output_.settled(yes.places.at) == output_.settled(no.places.at);
  Expression result;
  if (is_object) {
    const Type* reference = types_.reference(yes.type);
    result = {.places = yes.places,
              .is_object = true,
              .address = fmt::format("({} ? {} : {})", condition.text, pass(yes, reference, where).text,
                                     pass(no, reference, where).text)};
  }
  const Type* object_type = yes.type;
  yes = decay(std::move(yes), where);
  no = decay(std::move(no), where);
  const Type* type = yes.type;
  if (type != no.type && type->is_number() && no.type->is_number()) {
    type = types_.of(std::max(type->promoted(), no.type->promoted()));
  } else if (type != no.type && (no.type->is(Kind::pointer) ? !type->is(Kind::pointer) || no.type->element->is_const()
                                                            : no.type->is(Kind::record) && !type->is(Kind::record))) {
    type = no.type;
  }
  yes = convert(std::move(yes), type, where);
  no = convert(std::move(no), type, where);
  if (condition.constant && !is_object) {
    Expression& taken = condition.constant->is_true() ? yes : no;
    if (!taken.is_fixed) taken.text = "(" + taken.text + ")";
    return taken;
  }
  if (type->is_pointer()) output_.join(yes.places.to, no.places.to, where);
  result.text = fmt::format("({} ? ({}) : ({}))", condition.text, yes.text, no.text);
  result.type = is_object ? object_type : type;
  result.places.to = yes.places.to;
  return result;
}

}  // namespace rill::detail::clc
