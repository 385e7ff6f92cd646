#include "okl/nest.hpp"

#include <algorithm>

#include "okl/uses.hpp"

namespace rill::detail::okl {
namespace {

using Role = Loop::Role;
using Spread = Loop::Spread;

int inner_height(const Statement& statement) {
  int height = 0;
  for (const Statement& child : statement.children) height = std::max(height, inner_height(child));
  return height + (statement.is(Role::inner) ? 1 : 0);
}

class NestAnalysis {
 public:
  explicit NestAnalysis(const Analysis& analysis)
      : analysis_(analysis), scopes_(analysis.scopes), formulas_(analysis.launches.formulas) {}

  Nest run(Statement& root) && {
    nest_.root = next_on_grid_ = &root;
    walk(root, {});
    for (int axis = 0; axis < 3; ++axis) size_axis(axis);
    for (std::size_t at = 1; at < nest_.counts.size(); ++at)
      nest_.extras.push_back({fmt::format("rill_count_{}", at), nest_.counts[at]});
    return std::move(nest_);
  }

 private:
  struct Place {
    int outer = 0;  ///< The number of such loops around it.
    int inner = 0;
    int axes = 0;  ///< A bit for each that an @inner loop around it has.
    bool may_break = true;
  };

  struct Counted {
    Loop* loop;
    Formula count;
  };

  void walk(Statement& statement, Place place) {
    statement.depth = scopes_.depth();
    const bool is_scope = statement.kind != Statement::Kind::simple;
    if (is_scope) scopes_.enter();
    if (statement.declaration) declare(statement, place);
    statement.effects = statement.head_effects = effects_of(statement, place);
    if (statement.loop) enter_loop(statement, place);
    const bool is_loop =
        statement.loop || statement.kind == Statement::Kind::loop || statement.kind == Statement::Kind::do_loop;
    if (is_loop || statement.kind == Statement::Kind::choice) place.may_break = !statement.loop;
    for (Statement& child : statement.children) {
      walk(child, place);
      statement.effects.add(child.effects);
    }
    if (is_loop) statement.effects.jumps = false;
    if (statement.is(Role::inner)) find_limit(statement);
    if (is_scope) scopes_.leave();
  }

  void find_limit(Statement& statement) {
    Loop& loop = *statement.loop;
    const std::vector<Statement>& body = statement.children[0].children;
    const auto type = scopes_.scalar(loop.type);
    if (body.size() != 1 || body[0].kind != Statement::Kind::branch || body[0].children.size() != 1 || loop.descends ||
        (type != Scalar::i32 && type != Scalar::i64))
      return;
    const Span condition = body[0].head;
    const auto is_steady = [&](const Token& token) {
      const Symbol* symbol = scopes_.find(token);
      if (symbol == nullptr) return token.kind == Token::Kind::number || token.is_any({"+", "-", "*", "(", ")"});
      return symbol->kind == Symbol::Kind::own && symbol->type && symbol->depth <= statement.depth &&
             (symbol->is_constant || statement.effects.carried_depth > symbol->depth);
    };
    if (condition.size() > 2 && condition[0] == loop.name.text && condition[1] == "<" &&
        std::ranges::all_of(condition.subspan(2), is_steady))
      append(loop.limit, condition.subspan(2));
  }

  void declare(const Statement& statement, const Place& place) {
    const Declaration& declaration = *statement.declaration;
    const bool is_plain = declaration.storage == Declaration::Storage::plain;
    if (!is_plain && (place.outer == 0 || place.inner > 0))
      refuse(statement.first, "@shared and @exclusive variables are declared in an @outer loop, outside @inner ones");
    nest_.has_exclusives |= declaration.storage == Declaration::Storage::exclusive;
    for (const Declarator& declarator : declaration.declarators) {
      if (declaration.storage == Declaration::Storage::shared && !declarator.value.empty())
        refuse(declarator.name, "a @shared variable has no initialiser; set it in an @inner loop");
      for (std::size_t at = 0; !is_plain && at < declarator.after.size(); at = skip(declarator.after, at)) {
        if (declarator.after[at] != "[") continue;
        const Formula extent = scopes_.read(inside(declarator.after, at), formulas_);
        if (formulas_.is_known(extent) && !formulas_.fixed(extent))
          refuse(declarator.name, "the extents of a @shared or @exclusive array are constants");
      }
      analysis_.declare(declaration, declarator).is_shared_by_threads = place.inner == 0;
    }
  }

  Effects effects_of(const Statement& statement, const Place& place) {
    const Token& first = statement.first;
    const bool is_simple = statement.kind == Statement::Kind::simple;
    if (is_simple && first == "break" && !place.may_break)
      refuse(first, "'break' cannot leave an @outer or @inner loop");
    Effects effects{.jumps = is_simple && first.is_any({"break", "continue"}),
                    .leaves = is_simple && first.is_any({"return", "goto"}),
                    .has_inner = statement.is(Role::inner),
                    .has_barrier = statement.kind == Statement::Kind::barrier};
    const bool is_call = is_simple && !statement.declaration && !effects.leaves && statement.head.size() > 2 &&
                         first.is_word() && statement.head[1] == "(" &&
                         skip(statement.head, 1) == statement.head.size();
    nest_.returns |= is_simple && first == "return";
    bool passes_own = false;
    for_each_use(statement, [&](const Use& use) {
      Symbol* symbol = scopes_.find(use.name);
      if (symbol == nullptr || symbol->kind == Symbol::Kind::type) return;
      if (symbol->kind == Symbol::Kind::exclusive && place.inner == 0 && !statement.declaration)
        refuse(use.name, fmt::format("'{}' is @exclusive, so only @inner loops can use it", use.name.text));
      const bool is_memory = symbol->kind == Symbol::Kind::memory || symbol->kind == Symbol::Kind::pointer;
      const bool writes = use.kind == Use::Kind::assign || use.kind == Use::Kind::update;
      effects.touches |= is_memory;
      if (is_memory &&
          (writes ? use.is_indirect || symbol->kind == Symbol::Kind::memory : use.kind == Use::Kind::pass)) {
        // A value that a function gives is needed by every thread.
        effects.stores |= writes || !symbol->is_constant;
        effects.repeatable &= use.kind != Use::Kind::update;
      } else if (writes || (use.kind == Use::Kind::pass && !symbol->is_constant)) {
        effects.assigned_depth = std::min(effects.assigned_depth, symbol->depth);
        if (symbol->kind != Symbol::Kind::exclusive || symbol->is_alias)
          effects.carried_depth = std::min(effects.carried_depth, symbol->is_alias ? 0 : symbol->depth);
        passes_own = true;
      }
      if (symbol->kind == Symbol::Kind::own && symbol->is_shared_by_threads) follow(*symbol, use, place);
    });
    if (is_call && !passes_own) {
      effects.stores = true;
      effects.repeatable = false;
    }
    return effects;
  }

  /// A GPU gives each thread its own copy of such a variable, which serves only within one @inner loop.
  void follow(Symbol& symbol, const Use& use, const Place& place) const {
    const int here = place.inner > 0 ? inner_loops_ : 0;
    const bool reads = use.kind == Use::Kind::read || use.kind == Use::Kind::update;
    const bool writes = use.kind == Use::Kind::assign || use.kind == Use::Kind::update;
    const bool is_of_host_code = place.outer > 0 && symbol.depth <= nest_.root->depth;
    if ((reads && symbol.assigned_in != nullptr && symbol.assigned_in != nest_.root) ||
        (writes && is_of_host_code && symbol.slot >= 0))
      refuse(use.name, fmt::format("'{}' carries a value out of an @outer loop; keep it in memory", use.name.text));
    if (writes && is_of_host_code) symbol.assigned_in = nest_.root;
    if (reads && symbol.assigned_by != 0 && symbol.assigned_by != here && !analysis_.launches.not_for_gpu) {
      analysis_.launches.not_for_gpu.emplace(
          use.name, fmt::format("'{}' carries a value out of an @inner loop; on a GPU it must be @shared or @exclusive",
                                use.name.text));
    }
    if (writes) symbol.assigned_by = here;
    if (use.kind == Use::Kind::pass && symbol.assigned_by != here) symbol.assigned_by = 0;
  }

  Formula count_of(const Loop& loop) {
    if (!loop.size.empty()) return formulas_.cast(Scalar::i64, scopes_.read(loop.size, formulas_));
    const auto type = scopes_.scalar(loop.type);
    const Formula start = formulas_.cast(type.value_or(Scalar::i64), scopes_.read(loop.start, formulas_));
    Formula bound = scopes_.read(loop.bound, formulas_);
    if (is_real(formulas_.type(bound))) bound = formulas_.rounded(loop.descends == loop.inclusive, bound);
    Formula span = loop.descends ? formulas_.difference(start, bound) : formulas_.difference(bound, start);
    if (loop.inclusive) span = formulas_.binary(Operator::add, span, formulas_.integer(1));
    return formulas_.binary(Operator::trips, span, formulas_.cast(Scalar::i64, scopes_.read(loop.step, formulas_)));
  }

  void enter_loop(Statement& statement, Place& place) {
    Loop& loop = *statement.loop;
    const Formula count = count_of(loop);
    if (loop.role == Role::outer) {
      if (place.inner > 0) refuse(statement.first, "an @outer loop cannot be in an @inner one");
      if (place.outer == 3) refuse(statement.first, "@outer loops nest at most 3 deep");
      if (!loop.most_threads.empty()) most_threads_ = &loop.most_threads;
      loop.level = place.outer++;
      if (&statement == next_on_grid_) spread_outer(statement, count);
    } else if (loop.role == Role::inner) {
      if (place.outer == 0) refuse(statement.first, "an @inner loop must be in an @outer one");
      const int height = inner_height(statement);
      if (height > 3) refuse(statement.first, "@inner loops nest at most 3 deep");
      if (loop.axis < 0) loop.axis = height - 1;
      if ((place.axes & 1 << loop.axis) != 0)
        refuse(statement.first, fmt::format("an @inner loop around this one has axis {} already", loop.axis));
      place.axes |= 1 << loop.axis;
      loop.level = place.inner++;
      if (loop.level == 0) ++inner_loops_;
      inner_[loop.axis].push_back({&loop, count});
    }
    const auto type = scopes_.scalar(loop.type);
    scopes_.add(loop.name.text,
                {.is_constant = true, .type = type, .value = formulas_.unknown(type.value_or(Scalar::i64))});
  }

  /// Others run in order within a block, as do those that have more than declarations beside them.
  void spread_outer(Statement& statement, Formula count) {
    const bool is_known = formulas_.is_known(count) && statement.loop->size.empty();
    if (!is_known && !nest_.counts.empty()) return;
    statement.loop->spread = is_known ? Spread::exact : Spread::strided;
    nest_.counts.push_back(is_known ? count : formulas_.integer(strided_blocks));
    const std::vector<Statement>& body = statement.children[0].children;
    const auto only_declares = [](const Statement& other) {
      bool assigns = false;
      for_each_use(other,
                   [&](const Use& use) { assigns |= use.kind == Use::Kind::assign || use.kind == Use::Kind::update; });
      return other.kind == Statement::Kind::simple && other.declaration && !assigns;
    };
    if (is_known && !body.empty() && std::all_of(body.begin(), body.end() - 1, only_declares))
      next_on_grid_ = &body.back();
  }

  void size_axis(int axis) {
    Formula& extent = nest_.block[axis] = formulas_.integer(1);
    const bool is_promised = most_threads_ != nullptr && axis < std::ssize(*most_threads_);
    Formula otherwise = formulas_.integer(inner_[1].empty() && inner_[2].empty() ? 128 : 8);
    if (is_promised) otherwise = formulas_.cast(Scalar::i64, scopes_.read((*most_threads_)[axis], formulas_));
    std::set<Formula> counts;
    for (const auto& [loop, count] : inner_[axis]) {
      const bool is_known = formulas_.is_known(count);
      if (!is_known && nest_.has_exclusives && !is_promised) {
        refuse(loop->name,
               "with @exclusive variables, the length of an @inner loop must follow from the kernel's "
               "numbers; or give its most in @max_inner_dims");
      }
      if (counts.insert(is_known ? count : otherwise).second)
        extent = formulas_.binary(Operator::most, extent, is_known ? count : otherwise);
      if (!formulas_.is_known(extent))
        refuse(loop->name, "the host cannot work out the number of threads for this loop");
      loop->spread = is_known || nest_.has_exclusives ? Spread::guarded : Spread::strided;
    }
    for (const auto& [loop, count] : inner_[axis]) {
      if (count == extent && (loop->size.empty() || loop->bound.empty())) loop->spread = Spread::exact;
    }
    if (nest_.has_exclusives && !formulas_.fixed(extent))
      nest_.extras.push_back({fmt::format("rill_threads_{}", axis), extent});
  }

  const Analysis& analysis_;
  Scopes& scopes_;
  Formulas& formulas_;
  Nest nest_;
  const Statement* next_on_grid_ = nullptr;
  const std::vector<Tokens>* most_threads_ = nullptr;
  std::array<std::vector<Counted>, 3> inner_;  ///< By axis.
  int inner_loops_ = 0;                        ///< Outermost ones, so far.
};

}  // namespace

Symbol& Analysis::declare(const Declaration& declaration, const Declarator& declarator) const {
  Symbol symbol{.is_constant = declaration.is_constant()};
  if (declarator.before.empty() && declarator.after.empty()) symbol.type = scopes.scalar(declaration.type);
  const bool is_auto = declaration.has("auto");
  if (declarator.is_pointer() || declarator.is_reference() || is_auto) {
    symbol.is_alias = true;
    // It points where the first name in its value does. One that is set later may point anywhere.
    const auto source = std::ranges::find_if(declarator.value, [&](const Token& token) {
      return scopes.find(token) != nullptr && scopes.find(token)->kind != Symbol::Kind::type;
    });
    const auto kind = source == declarator.value.end() ? Symbol::Kind::pointer : scopes.find(*source)->kind;
    if (kind == Symbol::Kind::read_only) symbol.kind = kind;
    if (kind == Symbol::Kind::pointer || kind == Symbol::Kind::memory)
      symbol.kind = declarator.is_reference() ? Symbol::Kind::memory : Symbol::Kind::pointer;
  }
  if (declaration.storage == Declaration::Storage::shared) symbol.kind = Symbol::Kind::memory;
  if (declaration.storage == Declaration::Storage::exclusive) symbol.kind = Symbol::Kind::exclusive;
  if (declaration.has("typedef")) symbol.kind = Symbol::Kind::type;
  const bool is_steady = symbol.is_constant || !changing.contains(declarator.name.text);
  if (symbol.kind == Symbol::Kind::own && is_steady && (symbol.type || is_auto) && !declarator.value.empty()) {
    Formulas& formulas = launches.formulas;
    const Formula value = scopes.read(declarator.value, formulas);
    symbol.value = symbol.type ? formulas.cast(*symbol.type, value) : value;
  }
  return scopes.add(declarator.name.text, symbol);
}

Nest analyse_nest(Statement& root, const Analysis& analysis) { return NestAnalysis(analysis).run(root); }

}  // namespace rill::detail::okl
