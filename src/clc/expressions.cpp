// The grammar of expressions.

#include <algorithm>

#include "clc/translator.hpp"

namespace rill::detail::clc {
namespace {

/// `in` is what a parenthesis holds.
bool is_fold(const Cursor& in) {
  const std::size_t dots = find_outside(in.rest(), "...");
  return dots < in.rest().size() && (dots == 0 || in.at[dots - 1] != "sizeof");
}

}  // namespace

Expression Translator::expression(Cursor& in) {
  Expression value = assignment(in);
  while (in.is(",")) {
    const Token& sign = in.next();
    value = infix(sign, ",", std::move(value), assignment(in), in.scope);
  }
  return value;
}

Expression Translator::whole_expression(Cursor in) {
  Expression value = expression(in);
  in.expect_end();
  return value;
}

std::int64_t Translator::integer(Cursor in) {
  const Expression value = whole_expression(in);
  if (!value.constant) throw BeyondRill(*in.at, "for OpenCL, this must be a constant that Rill can work out");
  if (!value.type->is_integral())
    refuse(*in.at, fmt::format("this must be an integer, not a {}", describe(value.type)));
  return value.constant->as(Scalar::i64).integer;
}

Expression Translator::assignment(Cursor& in) {
  const Nested nested(*this, in.here());
  if (in.is("{")) return {.items = list(in.enter("{"))};
  Expression left = binary(in, 1);
  if (in.is("?")) {
    const Token& sign = in.next();
    Expression yes = expression(in);
    in.expect(":");
    return either(sign, std::move(left), std::move(yes), assignment(in));
  }
  if (in.done() || !in.at->assigns()) return left;
  const Token& sign = in.next();
  return infix(sign, sign.text, std::move(left), assignment(in), in.scope);
}

Expression Translator::binary(Cursor& in, int least) {
  Expression left = unary(in);
  while (!in.done()) {
    const Token& where = *in.at;
    const std::string sign = in.is(">") && in.is(">", 1) ? ">>" : where.text;
    const int own = precedence(sign);
    if (own < least) break;
    in.at += sign == ">>" ? 2 : 1;
    left = infix(where, sign, std::move(left), binary(in, own + 1), in.scope);
  }
  return left;
}

Expression Translator::unary(Cursor& in) {
  const Token& first = in.here();
  if (in.is_any({"+", "-", "!", "~", "*", "&", "++", "--"})) {
    const Nested nested(*this, in.next());
    return first.is_any({"++", "--"}) ? step(first, unary(in), false, in.scope) : prefix(first, unary(in), in.scope);
  }
  if (in.accept("sizeof") || in.accept("alignof")) {
    const Type* size_type = types_.of(Scalar::u64);
    if (in.accept("...")) return literal({Scalar::i64, std::ssize(expansions(in.bracket("("), in.scope))}, size_type);
    const Nested nested(*this, first);
    Instance unused;
    const Writing writing(*this, unused);
    const Type* type = in.is("(") ? whole_type(Cursor(in).enter("(")) : nullptr;
    if (type != nullptr) {
      in.pass();
    } else {
      const Expression value = unary(in);
      if (value.text.starts_with('"') || value.text.starts_with("(\""))
        refuse(first, "OpenCL cannot take the size of a string");
      type = value.type;
    }
    const auto [size, alignment] = layout(type->unreferenced(), first);
    if (size == 0) refuse(first, fmt::format("{} has no size", describe(type)));
    return literal({Scalar::i64, first == "sizeof" ? size : alignment}, size_type);
  }
  if (in.is("(") && is_fold(Cursor(in).enter("("))) return fold(in.enter("("));
  if (const Type* type = in.is("(") ? whole_type(Cursor(in).enter("(")) : nullptr) {
    const Nested nested(*this, first);
    in.pass();
    if (!in.is("{")) return cast(unary(in), type, first);
    Arguments items = list(in.enter("{"));
    return postfix(in, cast({.items = std::move(items)}, type, first));
  }
  return postfix(in, primary(in));
}

Expression Translator::postfix(Cursor& in, Expression value) {
  while (in.is_any({"[", "(", ".", "->", "++", "--"})) {
    const Token& sign = *in.at;
    if (sign.is_any({"++", "--"})) {
      value = step(in.next(), std::move(value), true, in.scope);
    } else if (in.accept(".")) {
      value = select(in, value);
    } else if (in.accept("->")) {
      if (auto pointer = call_operator(sign, "->", {value}, in.scope)) value = std::move(*pointer);
      value = select(in, pointee(value, sign));
    } else {
      Arguments operands = list(in.enter(sign.text));
      if (value.type->is(Kind::record)) {
        const Entity functions = find_in(members(value.type, sign), sign == "(" ? "operator()" : "operator[]", &sign);
        value = call_named(functions, sign, &value, std::move(operands));
        continue;
      }
      const bool is_array = value.type->is(Kind::array);
      if (sign == "(" || operands.size() != 1 || (!is_array && !value.type->is(Kind::pointer)))
        refuse(sign, fmt::format("OpenCL cannot apply '{}' to {}", sign.text, describe(value.type)));
      const Expression index = decay(operands[0], sign);
      if (!index.type->is_integral()) refuse(sign, fmt::format("an index cannot be a {}", describe(index.type)));
      value = {fmt::format("{}[{}]", value.text, index.text), value.type->element,
               is_array ? value.places : Places{value.places.to}, true};
    }
  }
  return value;
}

/// What follows `.` or `->`.
Expression Translator::select(Cursor& in, const Expression& object) {
  in.accept("template");
  const Token& word = in.word();
  Entity found = find_in(members(object.type, word), word.text, &word);
  // A static member has no use for the object, which may yet have an effect.
  const bool is_static = found.is(Entity::Kind::value) ||
                         (found.is(Entity::Kind::functions) && std::ranges::none_of(found.functions, &Function::owner));
  Expression value;
  if (found.is(Entity::Kind::functions)) {
    found = with_arguments(std::move(found), in);
    value = call_named(std::move(found), word, &object, list(in.enter("(")));
  } else {
    value = member(object, found, word);
  }
  // A constant must stay one after `view(i).` or a table's name.
  const bool steps = object.text.contains("++") || object.text.contains("--");
  if (!is_static || !(value.constant ? steps : object.may_change())) return value;
  return enclosed(infix(word, ",", convert(object, types_.named("void"), word), std::move(value), in.scope));
}

Expression Translator::primary(Cursor& in) {
  const Token& first = in.here();
  if (in.done()) in.unexpected();
  if (first.kind == Token::Kind::number || first.text.starts_with('\'')) return number(in.next());
  if (first.text.starts_with('"')) {
    std::string text;
    while (!in.done() && in.at->text.starts_with('"')) text += in.next().text;
    return {text, types_.pointer(types_.qualified(types_.named("char"), Type::constant)), {in_private, in_constant}};
  }
  if (first == "[") return lambda(in);
  if (first == "(") {
    const Cursor inner = in.enter("(");
    Expression value = typed(whole_expression(inner), first);
    return value.is_object && !value.text.contains(' ') ? value : enclosed(value);
  }
  if (first.is_any({"true", "false"})) return literal({Scalar::i32, in.next() == "true" ? 1 : 0}, types_.named("bool"));
  if (in.accept("nullptr") || in.accept("__null")) return {"0", types_.named("nullptr_t")};
  if (first.is_any({"static_cast", "const_cast", "reinterpret_cast"}) && in.is("<", 1)) {
    const Token* opener = ++in.at;
    const Token* end = after_angles(in);
    const Type* type = end != nullptr ? whole_type({Span(opener + 1, end - 1), in.scope}) : nullptr;
    if (type == nullptr) in.unexpected();
    in.at = end;
    return cast(whole_expression(in.enter("(")), type, first);
  }
  if (in.accept("__opencl")) {
    const std::string& quoted = in.enter("(").next().text;
    return {"(" + quoted.substr(1, quoted.size() - 2) + ")", types_.of(Scalar::u32)};
  }
  if (in.accept("__builtin_bit_cast")) {
    Cursor inner = in.enter("(");
    const Type* type = whole_type({until_comma(inner), in.scope});
    if (type == nullptr) inner.unexpected();
    inner.expect(",");
    return reinterpret_bits(whole_expression(inner), type, first);
  }
  if (first.is_any({"new", "delete", "throw", "try", "asm", "goto", "co_await", "typeid", "dynamic_cast", "requires"}))
    throw BeyondRill(first, fmt::format("OpenCL cannot take '{}'", first.text));
  if (!at_type(in)) return named(in);
  const Type* type = specifiers(in).type;
  if (in.is("{")) return cast({.items = list(in.enter("{"))}, type, first);
  Arguments arguments = list(in.enter("("));
  if (type->is(Kind::record)) return construct(type, std::move(arguments), first);
  return cast(arguments.size() == 1 ? std::move(arguments[0]) : Expression{.items = std::move(arguments)}, type, first);
}

Expression Translator::named(Cursor& in) {
  const Token* first = in.at;
  Entity found = name(in);
  const Token* word = first;
  while (word + 2 < in.at && (word[1] == "::" || *word == "::")) word += *word == "::" ? 1 : 2;
  if (found.is(Entity::Kind::value)) return std::move(found.value);
  const Entity self = find(in.scope, "this", first);
  std::optional<Expression> object;
  if (self.is(Entity::Kind::value)) object = pointee(self.value, *first);
  if (found.is(Entity::Kind::field) && object) return member(*object, found, in.at[-1]);
  if (found.is(Entity::Kind::field))
    refuse(*word,
           fmt::format(
               "'{}' needs an object; for OpenCL, only in a class with a constructor may a default initialiser use it",
               word->text));
  if (!found.is(Entity::Kind::functions) || !in.is("("))
    refuse(*word, fmt::format("OpenCL cannot take '{}' as a value", word->text));
  Arguments arguments = list(in.enter("("));
  if (word == first && std::ranges::none_of(found.functions, &Function::owner))
    add_associated(found, *word, word->text, arguments);
  return call_named(std::move(found), *word, object ? &*object : nullptr, std::move(arguments));
}

Expression Translator::number(const Token& token) {
  std::string_view text = token.text;
  if (text.starts_with('\'')) {
    constexpr std::string_view names = "0abtnvfr\\'\"", codes("\0\a\b\t\n\v\f\r\\'\"", names.size());
    const bool is_escape = text.size() == 4 && text[1] == '\\' && names.contains(text[2]);
    std::optional<Value> code;
    if (is_escape || text.size() == 3) {
      code = {Scalar::i32, is_escape ? codes[names.find(text[2])] : text[1]};
    } else if (text.size() > 3 && text[1] == '\\') {
      code = Value::parse(fmt::format("0{}", text.substr(2, text.size() - 3)));
    }
    if (!code || !text.ends_with('\'')) refuse(token, fmt::format("OpenCL cannot take the character {}", text));
    return literal(*code, types_.named("char"));
  }
  // The host's DBL_MAX and the like are long doubles in a cast.
  const bool is_in_cast = (&token)[-2] == "double" && text.contains('.');
  if (is_in_cast && text.ends_with('L')) text.remove_suffix(1);
  const std::optional<Value> value = Value::parse(text);
  if (!value) refuse(token, fmt::format("OpenCL cannot take the number {}", text));
  const bool is_long_long = !is_real(value->type) && (text.contains("ll") || text.contains("LL"));
  return literal(*value, !is_long_long ? types_.of(value->type)
                                       : types_.named(value->type == Scalar::u64 ? "unsigned long long" : "long long"));
}

Expression Translator::fold(Cursor in) {
  const Span all = in.rest();
  const std::size_t dots = find_outside(all, "...");
  if (all.size() < 3) in.unexpected();
  const Token& sign = all[dots == 0 ? 1 : dots - 1];
  if (precedence(sign.text) == 0 && sign != "," && !sign.assigns()) in.unexpected();
  const Span left = all.first(dots == 0 ? 0 : dots - 1);
  const Span right = all.subspan(std::min(dots + 2, all.size()));
  const bool from_right = right.empty() || !expansions(left, in.scope).empty();
  Arguments items;
  for (Scope* scope : expansions(from_right ? left : right, in.scope))
    items.push_back(whole_expression({from_right ? left : right, scope}));
  if (const Span start = from_right ? right : left; !start.empty())
    items.insert(from_right ? items.end() : items.begin(), whole_expression({start, in.scope}));
  if (items.empty()) return literal({Scalar::i32, sign == "&&" ? 1 : 0}, types_.named("bool"));
  if (from_right) std::ranges::reverse(items);
  Expression value = std::move(items[0]);
  for (Expression& item : std::span(items).subspan(1)) {
    value = from_right ? infix(sign, sign.text, std::move(item), std::move(value), in.scope)
                       : infix(sign, sign.text, std::move(value), std::move(item), in.scope);
    value = enclosed(std::move(value));
  }
  return typed(std::move(value), sign);
}

Translator::Arguments Translator::list(Cursor in) {
  Arguments items;
  for_each_item(in, [&](Cursor& item) {
    const std::string designator = item.accept(".") ? item.word().text : "";
    if (!designator.empty()) item.accept("=");
    items.push_back(assignment(item));
    items.back().designator = designator;
  });
  return items;
}

}  // namespace rill::detail::clc
