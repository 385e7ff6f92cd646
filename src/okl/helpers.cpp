#include "okl/helpers.hpp"

#include <algorithm>

#include "okl/declaration.hpp"

namespace rill::detail::okl {
namespace {

void add_declared(Span tokens, std::set<std::string>& names) {
  const auto declaration = parse_declaration(tokens);
  if (!declaration) return;
  for (const Declarator& declarator : declaration->declarators) names.insert(declarator.name.text);
}

/// Passes over declarations of great length.
void add_locals(Span body, std::set<std::string>& names) {
  for (std::size_t start = 0; start < body.size(); ++start) {
    if (start > 0 && !body[start - 1].is_any({";", "{", "}"}) && (start < 2 || body[start - 2] != "for")) continue;
    int depth = 0;
    for (std::size_t end = start; end < body.size() && end - start < most_depth && depth >= 0; ++end) {
      depth += body[end].opens() ? 1 : body[end].closes() ? -1 : 0;
      if (depth != 0 || body[end] != ";") continue;
      add_declared(body.subspan(start, end - start), names);
      break;
    }
  }
}

}  // namespace

Helpers::Helpers(Span shared) {
  std::vector<Definition> definitions;
  for (std::size_t at = 1; at < shared.size(); ++at) {
    if (shared[at - 1].is_any({"struct", "class", "union"})) add_struct(shared, at - 1);
    // The name of `operator()` is its bracket, as at a call.
    const bool is_call_operator = at > 2 && shared[at - 3] == "operator" && shared[at - 2] == "(";
    const Token& name = shared[at - (is_call_operator ? 2 : 1)];
    if (shared[at] != "(" || !(name.is_word() || is_call_operator)) continue;
    std::size_t end = skip(shared, at);
    if (end == shared.size() || !shared[end].is_any({"{", "const", "noexcept", "->"})) continue;
    if (name.is_any({"if", "for", "while", "switch", "constexpr"})) continue;
    for (int place = 0; const Span part : split(inside(shared, at), ",")) add_parameter(name.text, place++, part);
    const bool is_constant = shared[end] == "const";
    for (const std::size_t last = std::min(end + 16, shared.size() - 1); end < last && !shared[end].is_any({"{", ";"});)
      ++end;
    if (shared[end] == "{" && !structs_.contains(name.text))
      definitions.push_back({&name, inside(shared, at), inside(shared, end), is_constant});
  }
  // A member may call an earlier one or a later one.
  for (int pass = 0; pass < 2; ++pass, std::ranges::reverse(definitions)) {
    for (const Definition& definition : definitions) add_effects(definition);
  }
}

void Helpers::add_parameter(const std::string& function, int place, Span tokens) {
  const auto parameter = parse_declaration(tokens);
  if (!parameter) return static_cast<void>(with_pointers_.insert(function));
  const Declarator& declarator = parameter->declarators[0];
  // A named type may be a pointer.
  const bool is_number =
      parameter->type.back().is_any({"bool", "char", "short", "int", "long", "unsigned", "float", "double"});
  if (declarator.is_reference() && (declarator.is_pointer() || (!is_number && !parameter->is_constant())))
    repointing_.emplace(function, place);
  if (parameter->is_constant()) return;
  if (declarator.is_reference()) references_.emplace(function, place);
  if (!is_number || !declarator.before.empty() || !declarator.after.empty()) with_pointers_.insert(function);
}

void Helpers::add_effects(const Definition& definition) {
  std::set<std::string> locals;
  for (const Span part : split(definition.parameters, ",")) add_declared(part, locals);
  add_locals(definition.body, locals);
  bool may_change = false;
  bool may_store = false;
  for_each_use(definition.body, [&](const Use& use) {
    const Token* name = &use.name;
    if (locals.contains(name->text)) return;
    const bool is_stepped = name != definition.body.data() && name[-1].is_any({"++", "--"});
    const bool is_written =
        use.kind != Use::Kind::read || use.may_be_target || is_stepped || takes_reference(use) || changes(use);
    const bool is_pointer = pointer_members_.contains(name->text) || *name == "this";
    const bool is_called = name != &definition.body.back() && name[1].is_any({"(", "<"});
    may_change |= (is_written && !(is_pointer && use.is_indirect && *name != "this")) ||
                  (is_called && changing_.contains(name->text));
    // An array's address may go to anything that writes.
    may_change |= array_members_.contains(name->text) && !use.is_indirect;
    may_store |= (is_pointer && ((is_written && use.is_indirect) || (takes_pointers(use) && !use.is_indirect))) ||
                 stores_through(use) || (is_called && storing_.contains(name->text));
  });
  if (may_change && !definition.is_constant) changing_.insert(definition.name->text);
  if (may_store) storing_.insert(definition.name->text);
}

void Helpers::add_struct(Span tokens, std::size_t keyword) {
  const std::size_t open = keyword + (tokens[keyword + 1].is_word() ? 2 : 1);
  if (open >= tokens.size() || tokens[open] != "{") return;
  const Span members = inside(tokens, open);
  bool holds = false;
  bool in_value = false;
  for (std::size_t at = 0; at + 1 < members.size(); at = skip(members, at)) {
    in_value = (in_value && !members[at].is_any({";", ",", "{"})) || members[at] == "=";
    if (!in_value && members[at + 1] == "[") array_members_.insert(members[at].text);
    const bool is_function = at + 2 < members.size() && members[at + 2] == "(";
    if (in_value || is_function || !members[at + 1].is_word() || (members[at] != "*" && !holds_pointers(members[at])))
      continue;
    const bool is_qualified = at + 2 < members.size() && members[at + 2].is_word();
    pointer_members_.insert(members[at + (is_qualified ? 2 : 1)].text);
    holds = true;
  }
  // Its tag, and the name that a typedef gives it.
  for (const std::size_t at : {keyword + 1, skip(tokens, open)}) {
    if (at >= tokens.size() || !tokens[at].is_word()) continue;
    structs_.insert(tokens[at].text);
    if (holds) holding_pointers_.insert(tokens[at].text);
  }
}

}  // namespace rill::detail::okl
