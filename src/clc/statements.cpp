// Statements.

#include <algorithm>

#include "base/message.hpp"
#include "clc/translator.hpp"

namespace rill::detail::clc {
namespace {

std::string label(const Token& word) { return unique_name(word.text, std::hash<std::string>()(word.text)); }

}  // namespace

std::string Translator::block(Cursor in) {
  in.scope = new_scope(in.scope);
  std::string text;
  while (!in.done()) text += statement(in);
  return text;
}

/// A statement that another governs, in braces.
std::string Translator::scoped(Cursor& in) {
  if (in.is("{")) return "{" + block(in.enter("{")) + "\n}";
  Cursor inner = in;
  inner.scope = new_scope(in.scope);
  std::string text = statement(inner);
  while (inner.at[-1] == ":") text += statement(inner);  // That was only a label.
  in.at = inner.at;
  return "{" + text + "\n}";
}

void Translator::pass_statement(Cursor& in) {
  const Nested nested(*this, in.here());
  if (in.is("{")) return in.pass();
  if (in.is_any({"if", "for", "while", "switch", "__unroll"})) {
    const bool is_if = in.next() == "if";
    in.accept("constexpr");
    in.pass();
    pass_statement(in);
    if (is_if && in.accept("else")) pass_statement(in);
    return;
  }
  if (in.accept("do")) pass_statement(in);
  while (!in.done() && !in.accept(";")) in.pass();
}

std::string Translator::statement(Cursor& in) {
  const Nested nested(*this, in.here());
  if (in.done()) in.unexpected();
  std::string pragma;
  if (in.accept("__unroll")) {
    const Cursor count = in.enter("(");
    pragma = fmt::format("\n#pragma unroll {}\n", count.done() ? "" : std::to_string(integer(count)));
    if (in.done()) return "";
  }
  const Token& first = *in.at;
  const std::string line =
      first.file->starts_with("rill-") ? "\n" : "\n" + line_directive({first.file->c_str(), first.line});
  if (in.is("{")) return "\n" + scoped(in);
  if (in.accept("if")) return line + if_statement(in);
  if (in.accept("for")) return line + for_statement(in, pragma);
  if (in.accept("return")) return line + return_statement(in);
  if (in.accept("while") || in.accept("switch")) {
    Cursor head(in.bracket("("), new_scope(in.scope));
    std::string before;
    const Expression value = condition(head, before);
    Cursor body(in.rest(), head.scope);
    const std::string text = scoped(body);
    in.at = body.at;
    if (first == "switch") return fmt::format("{}{{{} switch ({}) {}}}", line, before, decay(value, first).text, text);
    if (before.empty()) return fmt::format("{}while ({}) {}", line, truth(value, first).text, text);
    return fmt::format("{}for (;;) {{{} if (!({})) break; {}}}", line, before, truth(value, first).text, text);
  }
  if (in.accept("do")) {
    const std::string body = scoped(in);
    in.expect("while");
    const std::string test = truth(whole_expression(in.enter("(")), first).text;
    in.expect(";");
    return fmt::format("{}do {} while ({});", line, body, test);
  }
  if (in.accept("case")) {
    const Expression value = decay(assignment(in), first);
    if (!value.constant) refuse(first, "for OpenCL, this must be a constant that Rill can work out");
    in.expect(":");
    return fmt::format("\ncase {}:;", value.text);
  }
  if (in.is_word() && in.is(":", 1)) {
    in.at += 2;
    return fmt::format("\n{}:;", first == "default" ? first.text : label(first));
  }
  if (in.is_any({"break", "continue", "goto"})) {
    const std::string text = in.next() == "goto" ? "goto " + label(in.word()) : first.text;
    in.expect(";");
    return fmt::format("\n{};", text);
  }
  if (in.is_any({"using", "namespace", "static_assert"})) return declare(in), "";
  const std::string text = simple_statement(in);
  in.expect(";");
  return text.empty() ? "" : line + text;
}

/// A declaration or an expression, up to its semicolon.
std::string Translator::simple_statement(Cursor& in) {
  if (in.done() || in.is(";")) return "";
  bool declares = at_type(in);
  if (declares && !in.is_any({"struct", "class", "union", "enum", "typedef", "static", "const", "constexpr"})) {
    Cursor ahead = in;
    specifiers(ahead);
    declares = !ahead.is("{") && (!ahead.is("(") || ahead.is("*", 1) || ahead.is("&", 1));
  }
  return declares ? locals(in) : expression(in).text + ";";
}

/// Reads all of `[statement;] expression` or `[statement;] declaration`.
Expression Translator::condition(Cursor& in, std::string& before) {
  if (find_outside(in.rest(), ";") < in.rest().size()) {
    before += simple_statement(in);
    in.expect(";");
  }
  const std::size_t equals = find_outside(in.rest(), "=");
  if (equals == in.rest().size() || equals < 2 || !at_type(in)) return whole_expression(in);
  const Token& name = in.at[equals - 1];
  before += locals(in);
  in.expect_end();
  return in.scope->names[name.text].value;
}

std::string Translator::if_statement(Cursor& in) {
  const Token& where = in.at[-1];
  const bool is_constexpr = in.accept("constexpr");
  Cursor head(in.bracket("("), new_scope(in.scope));
  std::string before;
  const Expression test = truth(condition(head, before), where);
  if (is_constexpr && !test.constant) refuse(where, "for OpenCL, this must be a constant that Rill can work out");
  Cursor body(in.rest(), head.scope);
  const auto branch = [&](bool taken) {
    return is_constexpr && test.constant->is_true() != taken ? (pass_statement(body), std::string()) : scoped(body);
  };
  const std::string yes = branch(true);
  const std::string no = body.accept("else") ? branch(false) : "";
  in.at = body.at;
  const std::string text =
      is_constexpr ? yes + no : fmt::format("if ({}) {}{}{}", test.text, yes, no.empty() ? "" : " else ", no);
  return before.empty() ? text : fmt::format("{{{} {}}}", before, text);
}

std::string Translator::for_statement(Cursor& in, const std::string& pragma) {
  const Token& where = in.at[-1];
  Cursor head(in.bracket("("), new_scope(in.scope));
  Cursor body(in.rest(), head.scope);
  std::string start;
  std::string test;
  std::string next;
  std::string each;
  if (find_outside(head.rest(), ";") < head.rest().size()) {
    start = simple_statement(head);
    head.expect(";");
    if (!head.is(";")) test = truth(expression(head), where).text;
    head.expect(";");
    if (!head.done()) next = whole_expression(head).text;
  } else {
    const Specifiers given = specifiers(head);
    Declarator declared{given.type};
    const std::optional<Span> parts = binding_names(head, declared.type);
    if (!parts) declared = declarator(head, given.type);
    if (!parts && declared.name == nullptr) head.unexpected();
    head.expect(":");
    const Tokens& names = composed_.emplace_back(compose(where, "rill_range rill_at rill_end begin end ++ *"));
    const auto define = [&](const Token& name, const Type* type, Expression value) {
      Scope* hidden = new_scope(head.scope);
      start += local({}, {type, &name}, std::move(value), hidden);
      return hidden->names[name.text].value;
    };
    Expression range = whole_expression(head);
    if (range.type == nullptr && range.items.empty()) head.unexpected();
    range = define(names[0],
                   range.type != nullptr ? types_.reference(range.type, !range.is_object)
                                         : types_.array(decay(range.items[0], where).type, std::ssize(range.items)),
                   range);
    const auto bound = [&](const Token& name, std::int64_t offset) {
      if (range.type->is(Kind::array))
        return arithmetic(where, "+", decay(range, where), literal({Scalar::i64, offset}, types_.of(Scalar::i64)));
      return call_named(find_in(members(range.type, where), name.text, &name), name, &range, {});
    };
    const Expression first = bound(names[3], 0);
    const Expression at = define(names[1], first.type, first);
    const Expression last = bound(names[4], range.type->count);
    test = truth(infix(where, "!=", at, define(names[2], last.type, last), head.scope), where).text;
    next = step(names[5], at, false, head.scope).text;
    const Expression element = prefix(names[6], at, head.scope);
    if (!parts) declared.type = deduced(declared.type, element, where);
    each = parts ? bindings(*parts, declared.type, element, head.scope) : local(given, declared, element, head.scope);
  }
  const std::string text = scoped(body);
  in.at = body.at;
  return fmt::format("{{{}{} for (; {}; {}) {}}}", start, pragma, test, next,
                     each.empty() ? text : "{" + each + text + "}");
}

std::string Translator::return_statement(Cursor& in) {
  const Token& where = in.at[-1];
  if (in.is(";") && !current_->is_constructor && !current_->result->is(Kind::nothing) &&
      !current_->result->is(Kind::unknown))
    refuse(where, fmt::format("this must return a {}", describe(current_->result)));
  if (in.accept(";")) return current_->is_constructor ? "return self;" : "return;";
  Expression value = expression(in);
  in.expect(";");
  const Type* type = current_->result = deduced(current_->result, value, where);
  if (type->is(Kind::nothing) && !typed(value, where).type->is(Kind::nothing))
    refuse(where, "this function returns nothing");
  if (type->is(Kind::nothing)) return value.text + "; return;";
  if (type->is(Kind::reference) && !value.is_object)
    refuse(where, "for OpenCL, a function returns a reference only to an object, in one address space");
  value = pass(std::move(value), type, where);
  if (type->is(Kind::reference)) output_.join(current_->places.at, value.places.at, where);
  if (type->unreferenced()->is_pointer()) output_.join(current_->places.to, value.places.to, where);
  return "return " + value.text + ";";
}

}  // namespace rill::detail::clc
