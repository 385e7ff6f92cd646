// Scopes, name lookup, and lists whose items may be packs.

#include <algorithm>

#include "clc/translator.hpp"

namespace rill::detail::clc {
namespace {

void merge(Entity& into, Entity more) {
  if (into.is(Entity::Kind::none)) {
    into = std::move(more);
  } else if (into.is(Entity::Kind::functions)) {
    for (const Function* function : more.functions) {
      if (!std::ranges::contains(into.functions, function)) into.functions.push_back(function);
    }
  }
}

bool encloses(const Scope* outer, const Scope* inner) {
  while (inner != nullptr && inner != outer) inner = inner->parent;
  return inner != nullptr;
}

}  // namespace

Translator::Nested::Nested(Translator& owner, const Token& where) : depth_(owner.depth_) {
  constexpr int most = 2 * most_depth;
  if (depth_ >= most) throw BeyondRill(where, fmt::format("code, calls and templates nest more than {} deep", most));
  ++depth_;
}

Scope* Translator::new_scope(Scope* parent, Scope::Kind kind) { return &scopes_.emplace_back(kind, parent); }

void Translator::bind(Scope* scope, const Token& name, Entity entity) {
  Entity& known = scope->names[name.text];
  if (!known.is(Entity::Kind::functions) || !entity.is(Entity::Kind::functions)) known = {};
  merge(known, std::move(entity));
  scope->declared.try_emplace(name.text, &name);
}

/// In the scope itself. Only a class shows what comes after the `use`.
Entity Translator::find_own(Scope* scope, const std::string& name, const Token* use) {
  const bool hides = use != nullptr && scope->kind != Scope::Kind::record;
  const auto is_later = [&](const Token* token) { return hides && std::less()(use, token); };
  const auto known = scope->names.find(name);
  if (known == scope->names.end() || is_later(scope->declared[name])) return {};
  Entity found = known->second;
  if (found.is(Entity::Kind::lazy)) {
    const Nested nested(*this, use != nullptr ? *use : *scope->declared[name]);
    found = found.lazy();
    if (found.lasts()) scope->names[name] = found;
  }
  std::erase_if(found.functions, [&](const Function* one) { return is_later(one->name); });
  return found;
}

/// In the scope itself, or else in those that it nominates.
Entity Translator::find_in(Scope* scope, const std::string& name, const Token* use) {
  Entity found;
  std::vector<Scope*> all{scope};
  for (std::size_t at = 0; at < all.size(); ++at) {
    Entity own = find_own(all[at], name, use);
    for (Scope* other : all[at]->nominated) {
      if (own.is(Entity::Kind::none) && !std::ranges::contains(all, other)) all.push_back(other);
    }
    merge(found, std::move(own));
  }
  return found;
}

/// With no `use`, it leaves out classes, as the search for an operator does.
Entity Translator::find(Scope* scope, const std::string& name, const Token* use) {
  std::vector<Scope*> nominated;
  for (; scope != nullptr; scope = scope->parent) {
    const bool is_record = scope->kind == Scope::Kind::record;
    if (is_record && use == nullptr) continue;
    Entity found = is_record ? find_in(scope, name, use) : find_own(scope, name, use);
    if (!is_record) nominated.append_range(scope->nominated);
    // A nominated namespace's names count as those of the nearest one around it.
    for (Scope* other : nominated) {
      if (scope->kind == Scope::Kind::space && encloses(scope, other)) merge(found, find_in(other, name, use));
    }
    if (!found.is(Entity::Kind::none)) return found;
  }
  return {};
}

Entity Translator::name(Cursor& in) {
  // Reading it again would double the work at each level of template arguments.
  if (auto peeked = std::exchange(peeked_, std::nullopt)) {
    auto& [from, end, entity] = *peeked;
    if (from.at == in.at && from.scope == in.scope) return in.at = end, std::move(entity);
  }
  Scope* within = in.accept("::") ? global_ : nullptr;
  for (;;) {
    in.accept("template");
    const Token& word = in.word();
    Entity found = within != nullptr ? find_in(within, word.text, &word) : find(in.scope, word.text, &word);
    // It may yet be found beside its arguments' types.
    if (found.is(Entity::Kind::none) && within == nullptr && in.is("(")) return {.kind = Entity::Kind::functions};
    if (found.is(Entity::Kind::none)) refuse(word, fmt::format("'{}' is not declared for OpenCL kernels", word.text));
    found = with_arguments(std::move(found), in);
    if (!in.is("::") || !(found.is(Entity::Kind::scope) || found.is(Entity::Kind::type))) return found;
    in.next();
    within = found.is(Entity::Kind::scope) ? found.scope : members(found.type, word);
  }
}

Entity Translator::with_arguments(Entity entity, Cursor& in) {
  if (!in.is("<") || (entity.generic == nullptr && !entity.is(Entity::Kind::functions))) return entity;
  const Token& word = in.at[-1];
  const Token* end = after_angles(in);
  if (end == nullptr) in.unexpected();
  Entities arguments = template_arguments({Span(in.at + 1, end - 1), in.scope});
  in.at = end;
  if (entity.generic != nullptr) return instance_of(*entity.generic, std::move(arguments), word);
  entity.parts = std::move(arguments);
  return entity;
}

/// From the word `operator` on.
std::string Translator::operator_name(Cursor& in) {
  std::string name = in.next().text;
  do name += in.next().text;
  while (!in.is("("));
  return name;
}

/// The place after the `>` that closes the `<` which is next. Null if there is none.
const Token* Translator::after_angles(const Cursor& in) const {
  int depth = 0;
  for (Cursor ahead = in; !ahead.done() && !ahead.is(";") && !ahead.at->closes(); ahead.pass()) {
    if (ahead.is("<") && (depth == 0 || template_names_.contains(ahead.at[-1].text))) ++depth;
    if (ahead.is(">") && --depth == 0) return ahead.at + 1;
  }
  return nullptr;
}

/// Up to a comma or a semicolon that is in no bracket.
Span Translator::until_comma(Cursor& in) const {
  const Token* first = in.at;
  while (!in.done() && !in.is(",") && !in.is(";")) {
    const Token* end = in.is("<") && template_names_.contains(in.at[-1].text) ? after_angles(in) : nullptr;
    end != nullptr ? static_cast<void>(in.at = end) : in.pass();
  }
  return {first, in.at};
}

/// A scope for each element of the packs that the pattern names.
std::vector<Scope*> Translator::expansions(Span pattern, Scope* scope) {
  std::vector<Scope*> each;
  for (const Token& word : pattern) {
    for (const Scope* outer = scope; word.is_word() && outer != nullptr; outer = outer->parent) {
      const auto known = outer->names.find(word.text);
      if (known == outer->names.end()) continue;
      const Entity& pack = known->second;
      if (pack.type != nullptr && pack.type->is_pack() && each.empty()) each.push_back(new_scope(scope));
      for (std::size_t at = 0; pack.is(Entity::Kind::pack) && at < pack.parts.size(); ++at) {
        if (at == each.size()) each.push_back(new_scope(scope));
        each[at]->names[word.text] = pack.parts[at];
      }
      break;
    }
  }
  return each;
}

/// `read` takes one item, and leaves the cursor after it.
void Translator::for_each_item(Cursor in, const std::function<void(Cursor&)>& read) {
  const bool has_packs = std::ranges::contains(in.rest(), "...", &Token::text);
  while (!in.done()) {
    Cursor ahead = in;
    const Span item = has_packs ? until_comma(ahead) : Span();
    if (item.size() > 1 && item.back() == "...") {
      for (Scope* scope : expansions(item, in.scope)) {
        Cursor one(item.first(item.size() - 1), scope);
        read(one);
        one.expect_end();
      }
      in.at = ahead.at;
    } else {
      read(in);
    }
    if (!in.done()) in.expect(",");
  }
}

}  // namespace rill::detail::clc
