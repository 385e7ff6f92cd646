#include "okl/helpers.hpp"

#include <algorithm>

#include "okl/declaration.hpp"
#include "okl/uses.hpp"

namespace rill::detail::okl {
namespace {

bool is_number_type(const Token& token) {
  return token.is_any({"bool", "char", "short", "int", "long", "unsigned", "float", "double"});
}

/// The names that follow a type.
std::set<std::string_view> declared_in(Span tokens) {
  std::set<std::string_view> names;
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    if (tokens[at].is_word() && tokens[at - 1].is_word() && !tokens[at - 1].is_any({"return", "else", "do"}))
      names.insert(tokens[at].text);
  }
  return names;
}

}  // namespace

Helpers::Helpers(Span shared) {
  struct Member {
    std::size_t name;
    std::size_t body;
  };
  std::vector<Member> members;
  for (std::size_t at = 1; at < shared.size(); ++at) {
    if (shared[at - 1].is_any({"struct", "class", "union"})) add_struct(shared, at - 1);
    if (shared[at] != "(" || !shared[at - 1].is_word()) continue;
    std::size_t end = skip(shared, at);
    if (end == shared.size() || !shared[end].is_any({"{", "const", "noexcept", "->"})) continue;
    for (const Span part : split(inside(shared, at), ",")) add_parameter(shared[at - 1].text, part);
    while (end + 1 < shared.size() && shared[end].is_any({"const", "noexcept"})) ++end;
    if (shared[end] == "{" && !shared[at - 1].is_any({"if", "for", "while", "switch", "constexpr"}))
      members.push_back({at - 1, end});
  }
  // A member may call an earlier one or a later one.
  for (int pass = 0; pass < 2; ++pass, std::ranges::reverse(members)) {
    for (const auto [name, body] : members) {
      if (mutates(shared.subspan(name, skip(shared, body) - name), inside(shared, body)))
        mutating.insert(shared[name].text);
    }
  }
}

void Helpers::add_parameter(const std::string& function, Span tokens) {
  const auto parameter = parse_declaration(tokens);
  if (!parameter) return static_cast<void>(with_pointers.insert(function));
  const Declarator& declarator = parameter->declarators[0];
  // A named type may be a pointer.
  const bool is_number = is_number_type(parameter->type.back());
  if (declarator.is_reference() && (declarator.is_pointer() || (!is_number && !parameter->is_constant())))
    repointing.insert(function);
  if (parameter->is_constant()) return;
  if (declarator.is_reference()) with_references.insert(function);
  if (!is_number || !declarator.before.empty() || !declarator.after.empty()) with_pointers.insert(function);
}

bool Helpers::mutates(Span definition, Span body) const {
  const std::set<std::string_view> locals = declared_in(definition);
  bool does = false;
  for_each_use(body, [&](const Use& use) {
    const Token* name = &use.name;
    const bool is_stepped = name != body.data() && name[-1].is_any({"++", "--"});
    const bool is_passed = use.callee != nullptr && with_references.contains(use.callee->text);
    const bool is_changed = use.kind != Use::Kind::read || use.may_be_target || is_stepped || is_passed ||
                            (use.method != nullptr && mutating.contains(use.method->text));
    does |= !locals.contains(name->text) && (is_changed || mutating.contains(name->text));
  });
  return does;
}

void Helpers::add_struct(Span tokens, std::size_t keyword) {
  const std::size_t open = keyword + (tokens[keyword + 1].is_word() ? 2 : 1);
  if (open >= tokens.size() || tokens[open] != "{") return;
  const Span members = inside(tokens, open);
  bool holds = false;
  for (std::size_t at = 0; at + 1 < members.size(); at = skip(members, at)) {
    const bool is_function = at + 2 < members.size() && members[at + 2] == "(";
    holds |= (members[at] == "*" || holding_pointers.contains(members[at].text)) && members[at + 1].is_word() &&
             !is_function;
  }
  if (!holds) return;
  // Its tag, and the name that a typedef gives it.
  for (const std::size_t at : {keyword + 1, skip(tokens, open)}) {
    if (at < tokens.size() && tokens[at].is_word()) holding_pointers.insert(tokens[at].text);
  }
}

}  // namespace rill::detail::okl
