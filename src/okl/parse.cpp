#include <algorithm>
#include <set>

#include "okl/statement.hpp"

namespace rill::detail::okl {
namespace {

using Kind = Statement::Kind;

void refuse_attributes(Span tokens) {
  for (const Token& token : tokens) {
    if (token.kind != Token::Kind::attribute) continue;
    refuse(token, fmt::format("{} {}", token.text,
                              token.is_any({"@shared", "@exclusive"}) ? "belongs to a declaration in an @outer loop"
                              : token == "@barrier"                   ? "is a statement of a kernel"
                              : token == "@kernel"                    ? "belongs to a function at the file's level"
                                                                      : "belongs to a 'for' loop of a kernel"));
  }
}

class Parser {
 public:
  Parser(Span tokens, const Token& where, int depth) : tokens_(tokens), where_(where), depth_(depth) {}

  Statement block() {
    Statement result{Kind::block, where_};
    while (at_ < tokens_.size()) result.children.push_back(statement());
    return result;
  }

 private:
  bool next_is(std::string_view text) const { return at_ < tokens_.size() && tokens_[at_] == text; }

  const Token& here() const { return tokens_.empty() ? where_ : tokens_[std::min(at_, tokens_.size() - 1)]; }

  Span parenthesised() {
    if (!next_is("(")) refuse(here(), "expected '('");
    const Span result = inside(tokens_, at_);
    at_ += result.size() + 2;
    return result;
  }

  Statement body() {
    if (at_ == tokens_.size()) refuse(here(), "expected a statement");
    Statement one = statement();
    if (one.kind == Kind::block) return one;
    Statement result{Kind::block, one.first};
    result.children.push_back(std::move(one));
    while (result.children.back().kind == Kind::label && at_ < tokens_.size()) result.children.push_back(statement());
    return result;
  }

  Statement statement() {
    if (++depth_ > most_depth) refuse(here(), fmt::format("statements nest more than {} deep", most_depth));
    Statement result{.first = here()};
    Tokens attributes;
    while (at_ < tokens_.size()) {
      const Token& token = tokens_[at_];
      const bool is_directive = token.kind == Token::Kind::directive;
      if (!is_directive &&
          !token.is_any({"@outer", "@inner", "@tile", "@nobarrier", "@max_inner_dims", "@simd_length"}))
        break;
      const std::size_t end = is_directive ? at_ + 1 : skip_attribute(tokens_, at_);
      append(is_directive ? result.directives : attributes, tokens_.subspan(at_, end - at_));
      at_ = end;
    }
    result.first = here();
    if (!next_is("for")) refuse_attributes(attributes);
    if (at_ < tokens_.size()) fill(result, attributes);
    --depth_;
    return result;
  }

  void fill(Statement& result, Tokens& attributes) {
    const Token& first = tokens_[at_];
    if (first == "{") {
      const Span statements = inside(tokens_, at_);
      at_ += statements.size() + 2;
      result.kind = Kind::block;
      result.children = Parser(statements, first, depth_).block().children;
    } else if (first == "for") {
      for_loop(result, attributes);
    } else if (first.is_any({"if", "while", "switch"})) {
      result.kind = first == "if" ? Kind::branch : first == "while" ? Kind::loop : Kind::choice;
      ++at_;
      if (next_is("constexpr")) result.first.text += " " + tokens_[at_++].text;
      append(result.head, parenthesised());
      result.children.push_back(body());
      if (first == "if" && next_is("else")) {
        ++at_;
        result.children.push_back(body());
      }
    } else if (first == "do") {
      result.kind = Kind::do_loop;
      ++at_;
      result.children.push_back(body());
      if (!next_is("while")) refuse(here(), "expected 'while'");
      ++at_;
      append(result.head, parenthesised());
      if (next_is(";")) ++at_;
    } else if (first == "@barrier") {
      result.kind = Kind::barrier;
      if (++at_; next_is("(")) append(result.head, parenthesised());
      if (result.head.size() > 1 || (!result.head.empty() && !result.head[0].text.starts_with('"')))
        refuse(first, R"(@barrier takes nothing, "warp", "local" or "global")");
      if (next_is(";")) ++at_;
    } else {
      simple(result);
    }
    refuse_attributes(result.head);
  }

  void simple(Statement& result) {
    const Token& first = tokens_[at_];
    const bool is_label = first == "case" || (first.is_word() && at_ + 1 < tokens_.size() && tokens_[at_ + 1] == ":");
    const std::size_t end = find_outside(tokens_, is_label ? ":" : ";", at_);
    if (end == tokens_.size()) refuse(first, is_label ? "this label has no ':'" : "this statement has no ';'");
    Span head = tokens_.subspan(at_, end - at_);
    at_ = end + 1;
    if (is_label) result.kind = Kind::label;
    auto declaration = is_label ? std::nullopt : parse_declaration(head);
    for (const Token& token : head) {
      if (!declaration || !token.is_any({"@shared", "@exclusive"})) result.head.push_back(token);
    }
    if (declaration) result.declaration = std::make_unique<Declaration>(std::move(*declaration));
  }

  void for_loop(Statement& result, Tokens& attributes) {
    ++at_;
    const auto clauses = split(parenthesised(), ";");
    if (clauses.size() != 3 && clauses.size() != 4)
      refuse(result.first, "a 'for' has three clauses, and then its attributes");
    result.kind = Kind::loop;
    result.head = compose(result.first, "$ ; $ ; $", {clauses[0], clauses[1], clauses[2]});
    refuse_attributes(result.head);
    if (clauses.size() == 4) append(attributes, clauses[3]);
    if (auto declaration = parse_declaration(clauses[0]))
      result.declaration = std::make_unique<Declaration>(std::move(*declaration));
    result.children.push_back(body());
    if (auto counted = make_counted(result, attributes)) result = std::move(*counted);
  }

  const Span tokens_;
  const Token& where_;
  int depth_;
  std::size_t at_ = 0;
};

std::vector<Declaration> parse_parameters(Span tokens, const Token& kernel) {
  refuse_attributes(tokens);
  std::vector<Declaration> parameters;
  if (tokens.size() == 1 && tokens[0] == "void") return parameters;
  for (const Span part : split(tokens, ",")) {
    auto parameter = parse_declaration(part);
    if (!parameter) refuse(part.empty() ? kernel : part[0], "a kernel's parameter has a type and a name");
    // Arguments are passed by value.
    std::erase_if(parameter->declarators[0].before, [](const Token& token) { return token == "&"; });
    parameters.push_back(std::move(*parameter));
  }
  return parameters;
}

/// Returns the place after it.
std::size_t parse_kernel(Span tokens, std::size_t at, Unit& unit) {
  const Token& attribute = tokens[at];
  const std::size_t open = find_outside(tokens, "(", at);
  if (open == tokens.size() || open < at + 3 || tokens[open] != "(" || !tokens[open - 1].is_word() ||
      tokens[open - 2] != "void")
    refuse(attribute, "a kernel is declared as '@kernel void name(parameters)'");
  const Token& name = tokens[open - 1];
  const std::size_t brace = skip(tokens, open);
  if (brace < tokens.size() && tokens[brace] == ";") return brace + 1;
  if (brace == tokens.size() || tokens[brace] != "{") refuse(name, "this kernel has no body");
  unit.kernels.push_back({name, parse_parameters(inside(tokens, open), name),
                          Parser(inside(tokens, brace), tokens[brace], 0).block(), unit.shared.size()});
  return skip(tokens, brace);
}

}  // namespace

void Effects::add(const Effects& other) {
  touches |= other.touches;
  stores |= other.stores;
  repeatable &= other.repeatable;
  jumps |= other.jumps;
  continues |= other.continues;
  leaves |= other.leaves;
  calls |= other.calls;
  has_inner |= other.has_inner;
  has_barrier |= other.has_barrier;
  assigned_depth = std::min(assigned_depth, other.assigned_depth);
  carried_depth = std::min(carried_depth, other.carried_depth);
}

void parse_unit(Span tokens, Unit& unit) {
  for (std::size_t at = 0; at < tokens.size();) {
    if (tokens[at] == "@kernel") {
      Tokens& shared = unit.shared;
      if (shared.size() > 1 && shared.back() == "\"C\"") shared.resize(shared.size() - 2);
      at = parse_kernel(tokens, at, unit);
      continue;
    }
    const std::size_t end = skip(tokens, at);
    // A helper may say where its pointers point.
    for (const Token& token : tokens.subspan(at, end - at)) {
      if (tokens[at] != "(" || !token.is_any({"@shared", "@exclusive"})) unit.shared.push_back(token);
    }
    at = end;
  }
  refuse_attributes(unit.shared);
  std::set<std::string_view> names;
  for (const KernelSyntax& kernel : unit.kernels) {
    if (!names.insert(kernel.name.text).second)
      refuse(kernel.name, fmt::format("there is a kernel '{}' already", kernel.name.text));
  }
}

}  // namespace rill::detail::okl
