#include "okl/analysis.hpp"

#include <algorithm>

namespace rill::detail::okl {

Helpers::Helpers(Span shared) {
  for (std::size_t at = 1; at < shared.size(); ++at) {
    if (shared[at] != "(" || !shared[at - 1].is_word()) continue;
    const std::size_t end = skip(shared, at);
    if (end == shared.size() || !shared[end].is_any({"{", "const", "noexcept", "->"})) continue;
    for (const Span part : split(inside(shared, at), ",")) {
      const auto parameter = parse_declaration(part);
      if (parameter && parameter->is_constant()) continue;
      if (parameter && parameter->declarators[0].is_reference()) with_references.insert(shared[at - 1].text);
      // A named type may be a pointer.
      if (!parameter || !parameter->type.back().is_any({"bool", "char", "short", "int", "long", "float", "double"}) ||
          !parameter->declarators[0].before.empty() || !parameter->declarators[0].after.empty())
        with_pointers.insert(shared[at - 1].text);
    }
  }
}

Use::Kind Analysis::kind_of(const Use& use, int rank) const {
  if (use.kind != Use::Kind::read || use.callee == nullptr) return use.kind;
  const std::string& callee = use.callee->text;
  const Symbol* local = scopes.find(*use.callee);
  const bool is_lambda = local != nullptr && local->kind != Symbol::Kind::type;
  const bool by_pointer = is_lambda || helpers.with_pointers.contains(callee) || callee.starts_with("atomic");
  const bool by_reference = is_lambda || helpers.with_references.contains(callee);
  return (by_pointer && use.subscripts < rank) || (by_reference && use.starts_argument) ? Use::Kind::pass : use.kind;
}

Symbol& Analysis::declare(const Declaration& declaration, const Declarator& declarator) const {
  using Kind = Symbol::Kind;
  Symbol symbol{.is_constant = declaration.is_constant(), .assigned_at = time};
  if (declarator.before.empty() && declarator.after.empty()) symbol.type = scopes.scalar(declaration.type);
  const bool is_auto = declaration.has("auto");
  symbol.is_alias = declarator.is_pointer() || declarator.is_reference() || is_auto;
  symbol.rank = declarator.rank() + static_cast<int>(std::ranges::count(declarator.before, "*", &Token::text));
  for (const Token& token : declaration.type) {
    const Symbol* type = scopes.find(token);
    if (type == nullptr || type->kind != Kind::type) continue;
    symbol.rank += type->rank;
    symbol.is_alias |= type->is_alias;
  }
  const bool is_steady = symbol.is_constant || !changing.contains(declarator.name.text);
  if (symbol.is_alias) {
    // It leads to memory if any name in its value does. One that is set later may point anywhere.
    const bool is_set_later = declarator.value.empty() || (symbol.rank > 0 && !declarator.is_reference() &&
                                                           repointed.contains(declarator.name.text));
    if (is_set_later) symbol.kind = Kind::pointer;
    for_each_use(declarator.value, [&](const Use& use) {
      const Symbol* source = scopes.find(use.name);
      if (source == nullptr ||
          (use.subscripts >= source->rank && use.kind != Use::Kind::pass && !declarator.is_reference()))
        return;
      symbol.may_be_own |= source->may_be_own || (is_set_later && source->kind == Kind::own);
      if (is_auto && !declarator.is_reference()) symbol.rank = std::max(symbol.rank, 1);
      if (source->kind == Kind::read_only && symbol.kind == Kind::own) symbol.kind = Kind::read_only;
      if (source->kind == Kind::pointer || source->kind == Kind::memory ||
          (source->kind == Kind::exclusive && source->is_alias))
        symbol.kind = declarator.is_reference() ? Kind::memory : Kind::pointer;
    });
  }
  if (declaration.storage == Declaration::Storage::shared) symbol.kind = Kind::memory;
  if (declaration.storage == Declaration::Storage::exclusive) symbol.kind = Kind::exclusive;
  if (declaration.has("typedef")) symbol.kind = Kind::type;
  if (symbol.kind == Kind::own && is_steady && (symbol.type || is_auto) && !declarator.value.empty()) {
    Formulas& formulas = launches.formulas;
    const Formula value = scopes.read(declarator.value, formulas);
    symbol.value = symbol.type ? formulas.cast(*symbol.type, value) : value;
  }
  return scopes.add(declarator.name.text, symbol);
}

}  // namespace rill::detail::okl
