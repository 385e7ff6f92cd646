#include "okl/uses.hpp"

#include <map>
#include <set>

namespace rill::detail::okl {
namespace {

constexpr std::size_t most_template_tokens = 64;

struct Target {
  Use::Kind kind;
  bool is_indirect;
  bool feeds_itself = false;
};

/// The name of the function whose arguments open at `open`, as in `f(` and `f<4>(`. Null if it is no call.
const Token* callee_before(Span tokens, std::size_t open) {
  std::size_t at = open;
  if (at == 0 || tokens[at] != "(") return nullptr;
  for (int depth = 0; depth > 0 || (at == open && tokens[at - 1].is_any({">", ">>"}));) {
    const Token& token = tokens[--at];
    if (token.opens() || token.assigns() || token.is_any({"&&", "||", "?", ";", "}"})) return nullptr;
    if (token.closes()) at = partner_before(tokens, at);
    if (at == 0 || open - at > most_template_tokens) return nullptr;
    depth += token == ">" ? 1 : token == ">>" ? 2 : token == "<" ? -1 : 0;
  }
  const Token& name = tokens[at - 1];
  return name.is_word() && !name.is_any({"return", "else", "do"}) && !name.text.ends_with("_cast") ? &name : nullptr;
}

class Uses {
 public:
  explicit Uses(Span tokens) : tokens_(tokens) {
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const Token& token = tokens[at];
      const bool steps = token.is_any({"++", "--"});
      if (token.assigns() || (steps && at > 0 && ends_operand(at - 1))) {
        mark_before(at, token == "=" ? Use::Kind::assign : Use::Kind::update);
      } else if (steps) {
        mark_after(at + 1, Use::Kind::update, false);
      } else if (token == "&" && (at == 0 || !ends_operand(at - 1))) {
        mark_after(at + 1, Use::Kind::pass, false);
      }
    }
    find_feedback();
  }

  void visit(const std::function<void(const Use&)>& take) const {
    struct Bracket {
      const Token* callee = nullptr;
      int argument = 0;
      bool is_followed = false;
    };
    std::vector<Bracket> open(1);
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      const Token& token = tokens_[at];
      const Token& before = tokens_[at > 0 ? at - 1 : at];
      if (token.opens()) {
        Bracket bracket = token == "[" ? Bracket() : open.back();
        if (const Token* callee = callee_before(tokens_, at)) bracket = {callee, 0, *callee != "sizeof"};
        bracket.is_followed |= token == "(" && (is_dereferenced(at) || is_next(skip(tokens_, at), {"[", "->"}));
        open.push_back(bracket);
      }
      if (token.closes() && open.size() > 1) open.pop_back();
      if (token == ",") ++open.back().argument;
      if (!is_name(at)) continue;
      const auto found = targets_.find(at);
      const Target target = found == targets_.end() ? Target{Use::Kind::read, false} : found->second;
      const bool has_star = is_dereferenced(at);
      Use use{token, target.kind, target.is_indirect, has_star ? 1 : 0, open.back().callee};
      use.starts_argument = has_star || before.is_any({"(", ","});
      use.is_subscripted = at + 3 < tokens_.size() && tokens_[at + 1] == "[";
      use.feeds_itself = target.feeds_itself;
      use.argument = open.back().argument;
      use.may_be_target = in_assigned_calls_.contains(at);
      use.may_be_followed = open.back().is_followed;
      read_suffixes(at + 1, use);
      use.is_indirect |= use.subscripts > 0 || use.may_be_target;
      take(use);
    }
  }

 private:
  bool is_next(std::size_t at, std::initializer_list<std::string_view> texts) const {
    return at < tokens_.size() && tokens_[at].is_any(texts);
  }

  bool is_called(std::size_t name) const {
    if (!is_next(name + 1, {"<"})) return is_next(name + 1, {"("});
    for (std::size_t at = name + 2; at < tokens_.size() && at - name < most_template_tokens; ++at) {
      if (callee_before(tokens_, at) == &tokens_[name]) return true;
    }
    return false;
  }

  void read_suffixes(std::size_t at, Use& use) const {
    for (; is_next(at, {"["}); at = skip(tokens_, at)) ++use.subscripts;
    use.subscripts += is_next(at, {"->"}) ? 1 : 0;
    use.has_member = is_next(at, {".", "->"});
    if (is_next(at, {"("})) use.method = &tokens_[at];
    for (int steps = 0; is_next(at, {".", "->", "["}) && steps < most_depth; ++steps) {
      if (tokens_[at] != "[" && is_called(at + 1)) use.method = &tokens_[at + 1];
      at = tokens_[at] == "[" ? skip(tokens_, at) : at + 2;
    }
  }

  bool is_name(std::size_t at) const {
    return tokens_[at].is_word() && (at == 0 || !tokens_[at - 1].is_any({".", "->", "::"}));
  }

  void find_feedback() {
    using Assigned = std::map<std::string_view, Target*>;
    std::vector<Assigned> open(1);  // For each open bracket, the names whose new value is being spelled.
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      const Token& token = tokens_[at];
      if (token.opens()) open.emplace_back();
      if (token.closes() && open.size() > 1) open.pop_back();
      if (token.is_any({",", ";"})) open.back().clear();
      if (!is_name(at)) continue;
      const auto found = targets_.find(at);
      if (found != targets_.end() && found->second.kind == Use::Kind::assign) {
        open.back().emplace(token.text, &found->second);
        continue;
      }
      for (const Assigned& names : open) {
        if (const auto name = names.find(token.text); name != names.end()) name->second->feeds_itself = true;
      }
    }
  }

  bool ends_pointer_cast(std::size_t at) const {
    if (tokens_[at] != ")") return false;
    while (at > 0 && tokens_[at - 1].is_any({"const", "volatile", "__restrict", "__restrict__"})) --at;
    return at > 0 && tokens_[at - 1] == "*";
  }

  bool ends_operand(std::size_t at) const {
    const Token& token = tokens_[at];
    return (token.is_word() || token.kind == Token::Kind::number || token.is_any({")", "]"})) && !ends_pointer_cast(at);
  }

  /// Whether a star applies to the operand that starts here, as in `*p` and `*(T*)p`.
  bool is_dereferenced(std::size_t at) const {
    for (int casts = 0; at > 0 && casts < most_depth && ends_pointer_cast(at - 1); ++casts)
      at = partner_before(tokens_, at - 1);
    return at > 0 && tokens_[at - 1] == "*" && (at == 1 || !ends_operand(at - 2));
  }

  /// Finds the name that the operand before `end` starts from.
  void mark_before(std::size_t end, Use::Kind kind) {
    bool is_indirect = false;
    bool is_result = false;
    for (int steps = 0; end > 0 && steps < most_depth; ++steps) {
      const Token& last = tokens_[end - 1];
      if (last == ")") {
        const std::size_t open = partner_before(tokens_, end - 1);
        const Token* callee = callee_before(tokens_, open);
        if (callee == nullptr || callee->is_any({"atomic", "if", "for", "while"})) {
          return mark_group(open, end, callee != nullptr ? Use::Kind::update : kind,
                            is_indirect || is_dereferenced(open));
        }
        mark_arguments(open);
        is_result = true;
        end = callee - tokens_.data() + 1;
      } else if (last == "]") {
        is_indirect = true;
        end = partner_before(tokens_, end - 1);
      } else if (last.is_word() && end > 1 && tokens_[end - 2].is_any({".", "->"})) {
        is_indirect |= tokens_[end - 2] == "->";
        end -= 2;
      } else if (last.is_any({"++", "--"}) && end > 1 && tokens_[end - 2].is_word()) {
        --end;
      } else if (is_result) {
        in_assigned_calls_.insert(end - 1);
        return;
      } else {
        is_indirect |= is_dereferenced(end - 1);
        targets_[end - 1] = {kind, is_indirect};
        return;
      }
    }
  }

  /// Of a call whose result is assigned.
  void mark_arguments(std::size_t open) {
    const std::size_t end = skip(tokens_, open);
    for (std::size_t at = open + 1; at < end; at = tokens_[at] == "[" ? skip(tokens_, at) : at + 1) {
      if (!in_assigned_calls_.insert(at).second) break;
    }
  }

  /// In `((T*)p + n)[i] = 0`, any of the names may be the pointer. Those in subscripts are not.
  void mark_group(std::size_t at, std::size_t end, Use::Kind kind, bool is_indirect) {
    for (; at < end; at = tokens_[at] == "[" ? skip(tokens_, at) : at + 1) {
      if (!tokens_[at].is_word()) continue;
      if (callee_before(tokens_, at + 1) != nullptr && !tokens_[at - 1].is_any({".", "->"})) {
        in_assigned_calls_.insert(at);
        return mark_arguments(at + 1);
      }
      mark_after(tokens_[at - 1] == "*" ? at - 1 : at, kind, is_indirect);
      if (at + 1 < end && tokens_[at + 1].is_any({"+", "-"})) return;
    }
  }

  void mark_after(std::size_t at, Use::Kind kind, bool is_indirect) {
    for (; at < tokens_.size() && tokens_[at].is_any({"(", "*"}); ++at) is_indirect |= tokens_[at] == "*";
    is_indirect |= at + 1 < tokens_.size() && tokens_[at + 1].is_any({"[", "->"});
    targets_[at] = {kind, is_indirect};
  }

  const Span tokens_;
  std::map<std::size_t, Target> targets_;
  std::set<std::size_t> in_assigned_calls_;
};

}  // namespace

bool is_a_call(Span statement) {
  if (statement.size() < 3 || statement.back() != ")") return false;
  for (std::size_t at = 0; at < statement.size(); at = skip(statement, at)) {
    if (statement[at].assigns()) return false;
  }
  return callee_before(statement, partner_before(statement, statement.size() - 1)) != nullptr;
}

void for_each_use(Span expression, const std::function<void(const Use&)>& visit) { Uses(expression).visit(visit); }

void for_each_use(const Statement& statement, const std::function<void(const Use&)>& visit) {
  if (const Loop* loop = statement.loop.get()) {
    for (const Tokens* part : {&loop->start, &loop->bound, &loop->step, &loop->size}) for_each_use(*part, visit);
  }
  if (!statement.declaration) return for_each_use(statement.head, visit);
  for (const Declarator& declarator : statement.declaration->declarators) {
    for_each_use(declarator.value, visit);
    if (!declarator.is_reference() || statement.declaration->is_constant() || declarator.value.empty()) continue;
    visit({declarator.value[0], Use::Kind::pass, declarator.value.size() > 1});
  }
  for_each_use(Span(statement.head).subspan(find_outside(statement.head, ";")), visit);
}

}  // namespace rill::detail::okl
