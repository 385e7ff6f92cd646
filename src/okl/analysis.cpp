#include "okl/analysis.hpp"

#include <algorithm>

namespace rill::detail::okl {

Use::Kind Analysis::kind_of(const Use& use, const Symbol* symbol) const {
  if (use.kind != Use::Kind::read) return use.kind;
  const int rank = symbol != nullptr ? symbol->rank : 0;
  if (symbol != nullptr && is_updated_by_a_call(use, *symbol)) return Use::Kind::update;
  if (use.callee == nullptr) return use.kind;
  const std::string& callee = use.callee->text;
  const Symbol* local = scopes.find(*use.callee);
  const bool is_lambda = local != nullptr && local->kind != Symbol::Kind::type;
  const bool by_pointer = is_lambda || helpers.takes_pointers(use) || callee.starts_with("atomic");
  const bool by_reference = is_lambda || (callee.starts_with("atomic_") && use.argument == 0);
  const bool leads_on = use.subscripts < rank || (symbol != nullptr && symbol->holds_pointers && !use.has_member);
  const bool is_passed =
      (by_pointer && leads_on) || (by_reference && use.starts_argument) || helpers.takes_reference(use);
  return is_passed ? Use::Kind::pass : use.kind;
}

bool Analysis::is_updated_by_a_call(const Use& use, const Symbol& symbol) const {
  if (symbol.holds_pointers && (use.may_be_target || helpers.stores_through(use))) return true;
  const bool is_lambda = symbol.is_alias && use.subscripts == 0 && use.method != nullptr && *use.method == "(";
  if (symbol.is_constant || is_lambda) return false;
  const bool may_be_returned = use.subscripts < symbol.rank || use.method != nullptr || helpers.takes_reference(use);
  return helpers.changes(use) || (use.may_be_target && may_be_returned);
}

bool Analysis::may_repoint(const Use& use) const {
  return !use.is_indirect && use.callee != nullptr && (use.kind == Use::Kind::pass || helpers.may_repoint(use));
}

Symbol& Analysis::declare(const Declaration& declaration, const Declarator& declarator) const {
  using Kind = Symbol::Kind;
  Symbol symbol{.is_constant = declaration.is_constant(), .assigned_at = time};
  if (declarator.before.empty() && declarator.after.empty()) symbol.type = scopes.scalar(declaration.type);
  const bool is_auto = declaration.has("auto");
  symbol.is_alias = declarator.is_pointer() || declarator.is_reference() || is_auto;
  symbol.rank = declarator.rank() + static_cast<int>(std::ranges::count(declarator.before, "*", &Token::text));
  for (const Token& token : declaration.type) {
    symbol.holds_pointers |= helpers.holds_pointers(token);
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
    bool has_own = false;
    for_each_use(declarator.value, [&](const Use& use) {
      const Symbol* source = scopes.find(use.name);
      if (source == nullptr || (use.subscripts >= source->rank && use.kind != Use::Kind::pass &&
                                !declarator.is_reference() && !use.has_member))
        return;
      has_own |= source->kind == Kind::own;
      symbol.may_be_own |= source->may_be_own;
      symbol.is_writable |= source->is_writable;
      if (is_auto && !declarator.is_reference()) symbol.rank = std::max(symbol.rank, 1);
      if (source->kind == Kind::read_only && symbol.kind == Kind::own) symbol.kind = Kind::read_only;
      if (source->kind == Kind::pointer || source->kind == Kind::memory ||
          (source->kind == Kind::exclusive && source->is_alias))
        symbol.kind = declarator.is_reference() ? Kind::memory : Kind::pointer;
    });
    symbol.may_be_own |= has_own && symbol.kind == Kind::pointer;
  } else if (symbol.holds_pointers) {
    symbol.kind = Kind::pointer;
    symbol.may_be_own = true;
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
