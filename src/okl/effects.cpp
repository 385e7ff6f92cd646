#include <algorithm>

#include "okl/analysis.hpp"

namespace rill::detail::okl {
namespace {

/// Each block has its own copy of a plain variable of the host code.
void follow_between_nests(Symbol& symbol, const Token& name, bool reads, bool writes, const Place& place) {
  const bool assigns = writes && place.outer > 0 && symbol.depth <= place.root->depth;
  if ((reads && symbol.assigned_in != nullptr && symbol.assigned_in != place.root) || (assigns && symbol.slot >= 0))
    refuse(name, fmt::format("'{}' carries a value out of an @outer loop; keep it in memory", name.text));
  if (assigns) symbol.assigned_in = place.root;
}

void note_write(Symbol& symbol, const Use& use, const Statement& statement, const Place& place) {
  Statement* const loop = place.sole_inner;
  if (loop != nullptr && !symbol.set_in.empty() && symbol.set_in.back() == loop) return;
  // The loop and its body are each a scope.
  const bool is_certain = loop != nullptr && statement.depth == loop->depth + 2 &&
                          statement.kind == Statement::Kind::simple && &use.name == statement.head.data() &&
                          !use.feeds_itself && statement.head.size() > 1 && statement.head[1] == "=";
  if (is_certain) symbol.set_in.push_back(loop);
  symbol.is_set_in_part |= !is_certain;
}

/// Has the loops that assigned it give all threads the value of their last iteration, if that is sure to be right.
void pass_on(Symbol& symbol, const Token& name) {
  const auto may_skip = [](const Statement* loop) {
    return loop->children[0].effects.jumps || loop->children[0].effects.leaves;
  };
  if (symbol.is_set_in_part || std::ranges::any_of(symbol.set_in, may_skip)) return;
  for (Statement* loop : std::exchange(symbol.set_in, {})) loop->loop->passed_on.push_back(name);
  symbol.assigned_by = 0;
}

/// On a GPU each thread has its own, which serves only within one @inner loop.
void follow(Symbol& symbol, const Token& name, Use::Kind kind, int depth, const Place& place, Analysis& analysis) {
  const int here = place.inner > 0 ? analysis.inner_loops : 0;
  const bool reads = kind == Use::Kind::read || kind == Use::Kind::update;
  const bool writes = kind == Use::Kind::assign || kind == Use::Kind::update;
  follow_between_nests(symbol, name, reads, writes, place);
  const int now = ++analysis.time;
  const bool is_passed = kind == Use::Kind::pass;
  if ((reads || is_passed) && symbol.assigned_by != 0 && symbol.assigned_by != here) pass_on(symbol, name);
  if (reads && symbol.assigned_by == 0) {
    symbol.read_at = now;
    symbol.read_value_at = symbol.assigned_at;
  }
  // The next turn of a loop would read what this one writes.
  const auto comes_round = [&](const auto& loop) {
    return loop.first >= symbol.depth && symbol.read_at > loop.second && symbol.read_value_at <= loop.second;
  };
  const bool carries = ((reads || (is_passed && here == 0)) && symbol.assigned_by != 0 && symbol.assigned_by != here) ||
                       (writes && here != 0 && std::ranges::any_of(place.repeats, comes_round));
  if (carries && !analysis.launches.not_for_gpu) {
    analysis.launches.not_for_gpu.emplace(
        name, fmt::format("'{}' carries a value out of an @inner loop; on a GPU it must be @shared or @exclusive",
                          name.text));
  }
  if (!writes && !is_passed) return;
  // Within another statement, a write may be passed over.
  if (here != 0 || depth == symbol.depth) symbol.assigned_by = writes || symbol.assigned_by == here ? here : 0;
  symbol.assigned_at = now;
}

/// For a variable of which each thread has a copy. What a pointer leads to is not part of it.
void follow_copy(Symbol& symbol, const Use& use, Use::Kind kind, const Statement& statement, const Place& place,
                 Analysis& analysis) {
  const bool is_pointer = symbol.kind != Symbol::Kind::own;
  if (is_pointer && (use.is_indirect || kind == Use::Kind::pass || analysis.helpers.stores_through(use))) {
    kind = Use::Kind::read;
  } else if (use.feeds_itself) {
    kind = Use::Kind::update;
  } else if (kind == Use::Kind::pass && place.inner > 0 && !symbol.is_constant &&
             analysis.helpers.takes_reference(use)) {
    follow(symbol, use.name, kind, statement.depth, place, analysis);
    kind = Use::Kind::assign;
  }
  follow(symbol, use.name, kind, statement.depth, place, analysis);
  if ((kind == Use::Kind::assign || kind == Use::Kind::update) && place.inner > 0)
    note_write(symbol, use, statement, place);
}

}  // namespace

Effects find_effects(const Statement& statement, const Place& place, Analysis& analysis) {
  using Kind = Symbol::Kind;
  const Token& first = statement.first;
  const bool is_simple = statement.kind == Statement::Kind::simple;
  if (is_simple && first == "break" && !place.may_break) refuse(first, "'break' cannot leave an @outer or @inner loop");
  Effects effects{.jumps = is_simple && first.is_any({"break", "continue"}),
                  .continues = is_simple && first == "continue",
                  .leaves = is_simple && first.is_any({"return", "goto"}),
                  .has_inner = statement.is(Loop::Role::inner),
                  .has_barrier = statement.kind == Statement::Kind::barrier};
  std::set<const Symbol*> stored;
  bool assigns_own = false;
  bool stores_besides = false;  // Through more than the pointers that a function may exchange.
  Symbol* repointed = nullptr;
  for_each_use(statement, [&](const Use& use) {
    Symbol* symbol = analysis.scopes.find(use.name);
    if (symbol == nullptr || symbol->kind == Kind::type) return;
    if (symbol->kind == Kind::exclusive && place.inner == 0 && !statement.declaration)
      refuse(use.name, fmt::format("'{}' is @exclusive, so only @inner loops can use it", use.name.text));
    const Use::Kind kind = analysis.kind_of(use, symbol);
    const bool repoints = symbol->is_alias && symbol->rank > 0 && analysis.may_repoint(use);
    if (repoints) {
      effects.assigned_depth = std::min(effects.assigned_depth, symbol->depth);
      effects.carried_depth = 0;
      assigns_own = true;
      if (*use.callee == "swap") return;
    }
    const bool is_memory = symbol->kind == Kind::memory || symbol->kind == Kind::pointer ||
                           (symbol->kind == Kind::exclusive && symbol->is_alias);
    const bool writes = kind == Use::Kind::assign || kind == Use::Kind::update;
    const bool may_write = writes || (kind == Use::Kind::pass && !symbol->is_constant);
    if (writes && symbol->kind == Kind::exclusive && !place.is_innermost && !analysis.launches.not_for_cpu) {
      analysis.launches.not_for_cpu.emplace(
          use.name, fmt::format("'{}' is @exclusive, so on the CPU only the innermost @inner loops can assign it",
                                use.name.text));
    }
    if (repointed != nullptr && (symbol->kind == Kind::own || symbol->may_be_own) &&
        (use.kind == Use::Kind::pass || use.subscripts < symbol->rank))
      repointed->may_be_own = true;
    if (kind == Use::Kind::assign && !use.is_indirect && symbol->kind == Kind::pointer) repointed = symbol;
    effects.touches |= is_memory;
    effects.repeatable &= !stored.contains(symbol);
    const bool is_indirect = use.is_indirect || (symbol->holds_pointers && analysis.helpers.stores_through(use));
    if (may_write && is_memory && (!writes || is_indirect || symbol->kind == Kind::memory)) {
      stores_besides |= !repoints;
      const bool is_ticket =
          use.callee != nullptr && (use.kind == Use::Kind::pass || use.callee->text.starts_with("atomic"));
      effects.stores = true;
      effects.repeatable &= kind != Use::Kind::update && !is_ticket;
      if (writes) stored.insert(symbol);
      // Then each thread must make the store.
      if (symbol->may_be_own) effects.assigned_depth = std::min(effects.assigned_depth, symbol->depth);
    } else if (may_write) {
      effects.assigned_depth = std::min(effects.assigned_depth, symbol->depth);
      if (symbol->kind != Kind::exclusive)
        effects.carried_depth = std::min(effects.carried_depth, symbol->is_alias ? 0 : symbol->depth);
      assigns_own = true;
    }
    const bool is_copied = symbol->kind != Kind::memory && symbol->kind != Kind::exclusive;
    if (is_copied && symbol->is_shared_by_threads) follow_copy(*symbol, use, kind, statement, place, analysis);
  });
  const bool is_call = is_simple && !statement.declaration && !effects.leaves && is_a_call(statement.head);
  effects.calls = is_call;
  if (is_call && (!assigns_own || stores_besides)) {
    effects.stores = true;
    effects.repeatable = false;
  }
  return effects;
}

}  // namespace rill::detail::okl
