#include "okl/host_loops.hpp"

#include <algorithm>
#include <map>

namespace rill::detail::okl {
namespace {

/// Each thread's variables take room on the stack.
constexpr std::int64_t most_swept_values = 16'384;

bool is_signed(std::optional<Scalar> type) { return type == Scalar::i32 || type == Scalar::i64; }

std::optional<std::int64_t> signed_literal(const Token& token) {
  const auto value = token.kind == Token::Kind::number ? Value::parse(token.text) : std::nullopt;
  return value && is_signed(value->type) ? std::optional(value->integer) : std::nullopt;
}

class HostForm {
 public:
  HostForm(Statement& statement, const Analysis& analysis)
      : statement_(statement),
        loop_(*statement.loop),
        body_(statement.children[0].children),
        analysis_(analysis),
        scopes_(analysis.scopes) {}

  void find_limit() {
    if (body_.size() != 1 || body_[0].kind != Statement::Kind::branch || body_[0].children.size() != 1) return;
    append(loop_.limit, bound_in(body_[0].head, loop_.name));
  }

  void find_sweep(std::int64_t count) {
    const Effects& effects = statement_.children[0].effects;
    const auto inner = std::ranges::find(body_, Statement::Kind::loop, &Statement::kind);
    if (inner == body_.end() || effects.has_inner || effects.jumps || effects.leaves ||
        inner->children[0].effects.jumps || effects.carried_depth <= statement_.depth || !loop_.size.empty() ||
        spell(loop_.step) != "1" || !collect_locals(statement_.children[0]))
      return;
    Sweep sweep{.place = static_cast<std::size_t>(inner - body_.begin()), .threads = count};
    if (read_header(*inner, sweep) && count * std::ssize(locals_) <= most_swept_values && is_independent(sweep, count))
      loop_.sweep = std::move(sweep);
  }

 private:
  /// Whether it is signed arithmetic on values that the loop does not change.
  bool is_steady(Span tokens) const {
    return !tokens.empty() && std::ranges::all_of(tokens, [&](const Token& token) {
      const Symbol* symbol = scopes_.find(token);
      if (symbol == nullptr) return signed_literal(token) || token.is_any({"+", "-", "*", "(", ")"});
      return symbol->kind == Symbol::Kind::own && is_signed(symbol->type) && symbol->depth <= statement_.depth &&
             (symbol->is_constant || statement_.effects.carried_depth > symbol->depth);
    });
  }

  /// Empty unless the condition is `name < steady`.
  Span bound_in(Span condition, const Token& name) const {
    const bool fits =
        condition.size() > 2 && condition[0] == name.text && condition[1] == "<" && is_steady(condition.subspan(2));
    return fits ? condition.subspan(2) : Span();
  }

  /// False unless they are all plain numbers, with names of their own.
  bool collect_locals(const Statement& statement) {
    if (statement.kind == Statement::Kind::label || statement.loop) return false;
    if (const Declaration* declared = statement.declaration.get()) {
      for (const Declarator& one : declared->declarators) {
        if (!scopes_.scalar(declared->type) || declared->has("static") || declared->has("typedef") ||
            !one.before.empty() || !one.after.empty() || scopes_.find(one.name) != nullptr ||
            !locals_.try_emplace(one.name.text, declared, &one).second)
          return false;
      }
    }
    return std::ranges::all_of(statement.children, [&](const Statement& child) { return collect_locals(child); });
  }

  bool read_header(const Statement& inner, Sweep& sweep) {
    const std::vector<Statement>& turn = inner.children[0].children;
    const bool is_for = inner.first == "for";
    if (!is_for && (turn.empty() || turn.back().kind != Statement::Kind::simple)) return false;
    const auto clauses = is_for ? split(inner.head, ";") : std::vector<Span>{{}, inner.head, turn.back().head};
    const Span step = clauses[2];
    const auto index = step.size() > 2 && step[1] == "+=" ? locals_.find(step[0].text) : locals_.end();
    if (index == locals_.end()) return false;
    const auto [declared, declarator] = index->second;
    const auto declares = [&](const Statement& one) { return one.declaration.get() == declared; };
    if (is_for ? !declares(inner) || declared->declarators.size() > 1
               : std::ranges::none_of(std::span(body_).first(sweep.place), declares))
      return false;
    sweep.name = declarator->name;
    sweep.type = declared->type;
    sweep.statements = turn.size() - (is_for ? 0 : 1);
    append(sweep.bound, bound_in(clauses[1], sweep.name));
    append(sweep.step, step.subspan(2));
    int threads = 0;
    for (const Span term : split(declarator->value, "+")) {
      const bool is_thread = term.size() == 1 && term[0] == loop_.name.text;
      if (!is_thread && (!is_steady(term) || term.back().is_any({"-", "*"}))) return false;
      threads += is_thread ? 1 : 0;
      if (!is_thread) append(sweep.offset, compose(sweep.name, "+ ( $ )", {term}));
    }
    return threads == 1 && is_signed(scopes_.scalar(sweep.type)) && !sweep.bound.empty() && is_steady(sweep.step);
  }

  /// How the loop uses one name of memory.
  struct Access {
    bool is_written = false;
    bool by_thread = true;  ///< Only as `name[iterator]`.
    bool by_index = true;   ///< Only as `name[index]`, in the swept loop.
  };

  /// Whether no thread can reach what another writes, and only the step changes the index.
  bool is_independent(const Sweep& sweep, std::int64_t count) const {
    std::map<const Symbol*, Access> accesses;
    bool is_plain = true;
    const auto visit = [&](this const auto& self, const Statement& statement, bool is_swept) -> void {
      for_each_use(statement, [&](const Use& use) {
        const Symbol* symbol = scopes_.find(use.name);
        const Use::Kind kind = analysis_.kind_of(use, symbol);
        if (use.name == sweep.name.text) is_plain &= is_swept && kind == Use::Kind::read;
        if (symbol == nullptr || symbol->kind == Symbol::Kind::type || symbol->kind == Symbol::Kind::read_only) return;
        // An alias in the nest could lead anywhere, and a function could reach an array's other elements.
        is_plain &= !symbol->holds_pointers && !(symbol->is_alias && !symbol->is_parameter) &&
                    !(kind == Use::Kind::pass && symbol->rank > 0);
        if (symbol->kind != Symbol::Kind::memory && symbol->kind != Symbol::Kind::pointer) return;
        Access& access = accesses[symbol];
        access.is_written |= kind != Use::Kind::read;
        access.by_thread &= has_subscript(use, loop_.name);
        access.by_index &= is_swept && has_subscript(use, sweep.name);
      });
      is_plain &= !statement.head_effects.calls;
      for (const Statement& child : statement.children) self(child, is_swept);
    };
    for (std::size_t at = 0; at < body_.size(); ++at) {
      if (at != sweep.place) visit(body_[at], false);
    }
    for (const Statement& one : std::span(body_[sweep.place].children[0].children).first(sweep.statements))
      visit(one, true);
    return is_plain && std::ranges::all_of(accesses, [&](const auto& entry) {
             const auto& [symbol, access] = entry;
             const bool is_alone = symbol->kind == Symbol::Kind::memory || symbol->is_restricted;
             return !access.is_written ||
                    (is_alone && (access.by_thread || (access.by_index && steps_past(sweep.step, count))));
           });
  }

  static bool has_subscript(const Use& use, const Token& index) {
    const Token* name = &use.name;
    return use.subscripts == 1 && use.is_subscripted && name[2] == index.text && name[3] == "]";
  }

  /// Whether the step is a multiple of a number that is at least `count`, so that no two threads have one index.
  static bool steps_past(Span step, std::int64_t count) {
    if (find_outside(step, "+") < step.size() || find_outside(step, "-") < step.size()) return false;
    return std::ranges::any_of(split(step, "*"),
                               [&](Span factor) { return factor.size() == 1 && signed_literal(factor[0]) >= count; });
  }

  Statement& statement_;
  Loop& loop_;
  const std::vector<Statement>& body_;
  const Analysis& analysis_;
  Scopes& scopes_;
  std::map<std::string, std::pair<const Declaration*, const Declarator*>> locals_;
};

}  // namespace

void widen_tiles(Statement& statement) {
  const auto only_loop_in = [](Statement& parent) {
    std::vector<Statement>& body = parent.children[0].children;
    return body.size() == 1 && body[0].is(Loop::Role::inner) && !body[0].loop->size.empty() ? body.data() : nullptr;
  };
  if (statement.is(Loop::Role::outer)) {
    Statement* last = &statement;
    int axes = 0;
    for (; axes < 3 && only_loop_in(*last) != nullptr; ++axes) last = only_loop_in(*last);
    Loop& tiles = *statement.loop;
    Loop& within = *last->loop;
    if (axes > 1 && !within.bound.empty() && within.start[0] == tiles.name.text) {
      for (Tokens* length : {&tiles.step, &within.size}) *length = compose(within.name, "32 * ( $ )", {*length});
    }
  }
  for (Statement& child : statement.children) {
    if (child.declaration && child.declaration->storage == Declaration::Storage::exclusive) break;
    widen_tiles(child);
  }
}

void find_host_form(Statement& statement, std::optional<std::int64_t> count, const Analysis& analysis) {
  if (statement.loop->descends || !is_signed(analysis.scopes.scalar(statement.loop->type))) return;
  HostForm form(statement, analysis);
  form.find_limit();
  if (count && *count > 0 && *count <= most_swept_values) form.find_sweep(*count);
}

}  // namespace rill::detail::okl
