// A variable of the host code that never changes is declared again in each nest, as it is written. One that changes is
// a variable of the interpreter, and its value is passed.

#include "okl/launches.hpp"

#include <algorithm>

#include "okl/analysis.hpp"

namespace rill::detail::okl {
namespace {

constexpr std::size_t most_nests = 256;
constexpr std::size_t to_the_end = ~std::size_t{0};

bool has_outer(const Statement& statement) {
  return statement.is(Loop::Role::outer) || std::ranges::any_of(statement.children, has_outer);
}

class HostCode {
 public:
  HostCode(const Helpers& helpers, Scopes& scopes, Launches& launches, const Unit& unit)
      : analysis_{helpers, scopes, launches, unit},
        scopes_(scopes),
        launches_(launches),
        formulas_(launches.formulas) {}

  void run(KernelSyntax& kernel) {
    collect_changes(kernel.body, true);
    scopes_.enter();
    for (const Declaration& parameter : kernel.parameters) declare_parameter(parameter);
    if (!has_outer(kernel.body)) {
      analyse_nest(kernel.body, analysis_);
      refuse(kernel.name, "a kernel needs an @outer loop");
    }
    interpret(kernel.body);
    scopes_.leave();
  }

 private:
  struct Exits {
    std::vector<std::size_t> breaks;
    std::vector<std::size_t> continues;
  };

  void collect_changes(const Statement& statement, bool on_host) {
    on_host &= !statement.is(Loop::Role::outer);
    for_each_use(statement, [&](const Use& use) {
      if (analysis_.kind_of(use, nullptr) != Use::Kind::read) analysis_.changing.insert(use.name.text);
      if ((use.kind == Use::Kind::assign && !use.is_indirect) || analysis_.may_repoint(use))
        analysis_.repointed.insert(use.name.text);
      if (on_host && use.kind != Use::Kind::read && use.kind != Use::Kind::pass) host_changing_.insert(use.name.text);
    });
    for (const Statement& child : statement.children) collect_changes(child, on_host);
  }

  void declare_parameter(const Declaration& declaration) {
    const Declarator& declarator = declaration.declarators[0];
    Symbol& symbol = analysis_.declare(declaration, declarator);
    const int slot = static_cast<int>(launches_.variables++);
    symbol.value = -1;
    symbol.is_parameter = true;
    symbol.may_be_own = false;
    symbol.is_writable = !symbol.is_constant;
    symbol.is_shared_by_threads = true;
    if (symbol.rank > 0) {
      symbol.is_restricted = std::ranges::contains(declarator.before, "__restrict__", &Token::text);
      symbol.kind = symbol.is_constant && symbol.is_restricted ? Symbol::Kind::read_only : Symbol::Kind::pointer;
      return;
    }
    const bool is_small = declaration.has("bool") || declaration.has("short") || declaration.has("char");
    if (!symbol.type && !is_small) {
      symbol.kind = Symbol::Kind::pointer;  // A struct may hold some.
      return;
    }
    if (!symbol.is_constant && symbol.type && host_changing_.contains(declarator.name.text)) {
      pass(symbol, slot, {}, declarator.name);
    } else if (symbol.is_constant || !analysis_.changing.contains(declarator.name.text)) {
      symbol.value = formulas_.variable(slot, symbol.type.value_or(Scalar::i32));
    }
  }

  void pass(Symbol& symbol, int slot, Span type, const Token& name) {
    symbol.slot = slot;
    symbol.value = formulas_.variable(slot, *symbol.type);
    seen_.extras.push_back({fmt::format("rill_host_{}", slot), symbol.value});
    append(seen_.setup, compose(name, fmt::format("$ $ = rill_host_{} ;", slot), {type, {&name, 1}}));
  }

  void declare(const Declaration& declaration, const Token& where) {
    if (declaration.storage != Declaration::Storage::plain)
      refuse(where, "@shared and @exclusive variables are declared in an @outer loop, outside @inner ones");
    for (const Declarator& declarator : declaration.declarators) {
      const bool changes = !declaration.is_constant() && host_changing_.contains(declarator.name.text);
      const bool is_number = declarator.before.empty() && scopes_.scalar(declaration.type);
      bool follows_change = false;
      for_each_use(declarator.value, [&](const Use& use) {
        const Symbol* source = scopes_.find(use.name);
        follows_change |= source != nullptr && source->slot >= 0;
        if (source != nullptr && source->kind == Symbol::Kind::pointer &&
            (source->is_writable || !source->is_constant) && use.kind == Use::Kind::read &&
            (use.is_indirect || (source->rank > 0 && is_number && use.may_be_followed))) {
          refuse(use.name,
                 fmt::format("outside the @outer loops, a variable takes no value from memory that the kernel "
                             "may write; read '{}' in a loop, or make its parameter a pointer to const",
                             use.name.text));
        }
        if (use.kind == Use::Kind::assign || use.kind == Use::Kind::update) cannot(use.name);
      });
      const Formula value = declarator.value.empty() ? formulas_.integer(0) : scopes_.read(declarator.value, formulas_);
      Symbol& symbol = analysis_.declare(declaration, declarator);
      symbol.is_shared_by_threads = true;
      const bool is_known = symbol.type && symbol.kind == Symbol::Kind::own && formulas_.is_known(value);
      if (is_known && (changes || follows_change)) {
        const int slot = static_cast<int>(launches_.variables++);
        launches_.steps.push_back(
            {Step::Kind::assign, formulas_.cast(*symbol.type, value), static_cast<std::size_t>(slot)});
        pass(symbol, slot, declaration.type, declarator.name);
        continue;
      }
      if (follows_change) repeated_.push_back(declarator.name);
      const bool has_equals = !declarator.value.empty() && declarator.value[0] != "{";
      append(seen_.setup,
             compose(declarator.name, has_equals ? "$ $ $ $ = $ ;" : "$ $ $ $ $ ;",
                     {declaration.type, declarator.before, {&declarator.name, 1}, declarator.after, declarator.value}));
    }
  }

  [[noreturn]] static void cannot(const Token& where) {
    refuse(where, "around @outer loops, conditions and assignments may only do arithmetic on the kernel's numbers");
  }

  Formula known(Span expression, const Token& where) {
    const Formula value = scopes_.read(expression, formulas_);
    if (!formulas_.is_known(value)) cannot(where);
    return value;
  }

  void assign(Span statement, const Token& where) {
    // A declaration that is repeated in a nest would see the new value.
    if (!repeated_.empty()) cannot(repeated_.back());
    for (const Span part : split(statement, ",")) {
      if (part.size() < 2) cannot(where);
      const Token& operation = part[part[0].is_word() ? 1 : 0];
      const Symbol* symbol = scopes_.find(part[part[0].is_word() ? 0 : 1]);
      const bool steps = part.size() == 2 && operation.is_any({"++", "--"});
      if (symbol == nullptr || symbol->slot < 0 || !(steps || operation.assigns())) cannot(part[0]);
      Formula value = steps ? formulas_.constant({Scalar::i32, 1}) : known(part.subspan(2), part[0]);
      if (const auto combine = Scopes::operator_for(operation.text.substr(0, operation.text.size() - 1)))
        value = formulas_.binary(*combine, symbol->value, value);
      value = formulas_.cast(*symbol->type, value);
      if (!formulas_.is_known(value)) cannot(part[0]);
      launches_.steps.push_back({Step::Kind::assign, value, static_cast<std::size_t>(symbol->slot)});
    }
  }

  std::size_t jump_unless(Formula condition, std::size_t target = to_the_end) {
    launches_.steps.push_back({Step::Kind::jump_unless, condition, target});
    return launches_.steps.size() - 1;
  }
  std::size_t jump(std::size_t target = to_the_end) { return jump_unless(formulas_.integer(0), target); }
  void land(std::size_t from) { launches_.steps[from].target = launches_.steps.size(); }

  void launch(Nest nest) {
    if (launches_.nests.size() == most_nests)
      refuse(nest.root->first, fmt::format("a kernel has at most {} launches in its text", most_nests));
    nest.setup = seen_.setup;
    nest.setup_braces = seen_.setup_braces;
    nest.extras.insert(nest.extras.end(), seen_.extras.begin(), seen_.extras.end());
    launches_.steps.push_back({Step::Kind::launch, -1, launches_.nests.size()});
    launches_.nests.push_back(std::move(nest));
  }

  void place(Statement& statement) {
    if (statement.is(Loop::Role::outer)) return launch(analyse_nest(statement, analysis_));
    const bool is_simple = statement.kind == Statement::Kind::simple;
    if (is_simple && statement.declaration) return declare(*statement.declaration, statement.first);
    if (!has_outer(statement)) {
      Nest nest = analyse_nest(statement, analysis_);
      const Effects& effects = statement.effects;
      if (effects.assigned_depth > scopes_.depth() && !effects.jumps && !effects.leaves) {
        if (effects.stores) launch(std::move(nest));
        return;
      }
    }
    if (!is_simple) return interpret(statement);
    if (statement.first.is_any({"break", "continue"}) && !loops_.empty()) {
      (statement.first == "break" ? loops_.back().breaks : loops_.back().continues).push_back(jump());
    } else if (statement.first == "return") {
      jump();
    } else {
      assign(statement.head, statement.first);
    }
  }

  void interpret(Statement& statement) {
    if (statement.is(Loop::Role::inner)) refuse(statement.first, "an @inner loop must be in an @outer one");
    const std::array sizes{seen_.setup.size(), seen_.extras.size(), repeated_.size()};
    scopes_.enter();
    append(seen_.setup, compose(statement.first, "{"));
    ++seen_.setup_braces;
    if (statement.kind == Statement::Kind::block) {
      for (Statement& child : statement.children) place(child);
    } else if (statement.kind == Statement::Kind::branch) {
      const std::size_t otherwise = jump_unless(known(statement.head, statement.first));
      place(statement.children[0]);
      const std::size_t end = jump();
      land(otherwise);
      if (statement.children.size() > 1) place(statement.children[1]);
      land(end);
    } else if (statement.kind == Statement::Kind::loop || statement.kind == Statement::Kind::do_loop) {
      repeat(statement);
    } else {
      cannot(statement.first);
    }
    --seen_.setup_braces;
    seen_.setup.resize(sizes[0]);
    seen_.extras.resize(sizes[1]);
    repeated_.resize(sizes[2]);
    scopes_.leave();
  }

  void repeat(Statement& loop) {
    const auto clauses = loop.first == "for" ? split(loop.head, ";") : std::vector<Span>{{}, loop.head, {}};
    if (loop.declaration) declare(*loop.declaration, loop.first);
    if (!loop.declaration && !clauses[0].empty()) assign(clauses[0], loop.first);
    const Formula condition = clauses[1].empty() ? formulas_.integer(1) : known(clauses[1], loop.first);
    const std::size_t top = launches_.steps.size();
    loops_.emplace_back();
    if (loop.kind == Statement::Kind::loop) loops_.back().breaks.push_back(jump_unless(condition));
    place(loop.children[0]);
    for (const std::size_t from : loops_.back().continues) land(from);
    if (!clauses[2].empty()) assign(clauses[2], loop.first);
    if (loop.kind == Statement::Kind::do_loop) loops_.back().breaks.push_back(jump_unless(condition));
    jump(top);
    for (const std::size_t from : loops_.back().breaks) land(from);
    loops_.pop_back();
  }

  Analysis analysis_;
  Scopes& scopes_;
  Launches& launches_;
  Formulas& formulas_;
  std::set<std::string> host_changing_;
  Nest seen_;        ///< What a nest at this place takes from the host code.
  Tokens repeated_;  ///< The names in its setup whose values depend on a variable of the interpreter.
  std::vector<Exits> loops_;
};

void declare_enumerators(Span tokens, const Analysis& analysis) {
  Formulas& formulas = analysis.launches.formulas;
  Formula value = formulas.integer(0);
  for (const Span part : split(tokens, ",")) {
    if (part.empty()) continue;
    if (part.size() > 2) value = analysis.scopes.read(part.subspan(2), formulas);
    analysis.scopes.add(part[0].text, {.is_constant = true, .type = Scalar::i64, .value = value});
    value = formulas.binary(Operator::add, value, formulas.integer(1));
  }
}

/// Type names and constants matter to the lengths of loops.
void declare_shared(Span tokens, const Analysis& analysis) {
  for (std::size_t start = 0, at = 0; at < tokens.size(); at = skip(tokens, at)) {
    const bool ends_function = tokens[at] == "{" && at > 0 && tokens[at - 1] == ")";
    if (ends_function || tokens[at].kind == Token::Kind::directive) start = skip(tokens, at);
    if (tokens[at] == "{" && at > 0 && (tokens[at - 1] == "enum" || (at > 1 && tokens[at - 2] == "enum")))
      declare_enumerators(inside(tokens, at), analysis);
    if (tokens[at] != ";") continue;
    if (const auto declaration = parse_declaration(tokens.subspan(start, at - start))) {
      for (const Declarator& declarator : declaration->declarators) {
        Symbol& symbol = analysis.declare(*declaration, declarator);
        if (symbol.kind != Symbol::Kind::type && !symbol.is_constant) symbol = {.kind = Symbol::Kind::memory};
      }
    }
    start = at + 1;
  }
}

}  // namespace

std::vector<Launches> find_launches(Unit& unit) {
  std::vector<Launches> all(unit.kernels.size());
  Scopes scopes;
  Launches file;
  scopes.enter();
  const Helpers helpers(unit.shared);
  declare_shared(unit.shared, {helpers, scopes, file, unit});
  scopes.keep_constants(file.formulas);
  for (std::size_t at = 0; at < all.size(); ++at) HostCode(helpers, scopes, all[at], unit).run(unit.kernels[at]);
  return all;
}

}  // namespace rill::detail::okl
