#include "okl/declaration.hpp"

#include <algorithm>

namespace rill::detail::okl {
namespace {

bool contains(const Tokens& tokens, std::string_view text) { return std::ranges::contains(tokens, text, &Token::text); }

bool is_qualifier(const Token& token) {
  return token.is_any({"const", "volatile", "static", "constexpr", "register", "typedef", "extern", "inline",
                       "__restrict__", "__restrict"});
}

/// The place after a name with its `::` and template arguments.
std::size_t skip_type_name(Span tokens, std::size_t at) {
  while (at + 2 < tokens.size() && tokens[at + 1] == "::") at += 2;
  if (++at == tokens.size() || tokens[at] != "<") return at;
  for (int depth = 0; at < tokens.size();) {
    depth += tokens[at] == "<" ? 1 : tokens[at] == ">" ? -1 : tokens[at] == ">>" ? -2 : 0;
    at = skip(tokens, at);
    if (depth <= 0) break;
  }
  return at;
}

/// 0 if the tokens do not start with a type.
std::size_t end_of_type(Span tokens) {
  bool named = false;
  std::size_t at = 0;
  while (at < tokens.size() && tokens[at].is_word()) {
    const Token& token = tokens[at];
    if (token.is_any({"return", "goto", "case", "else", "delete", "using", "throw", "template", "namespace"})) return 0;
    const bool takes_arguments = token.is_any({"alignas", "__attribute__", "__align__", "decltype"});
    if (takes_arguments && at + 1 < tokens.size()) {
      named |= token == "decltype";
      at = skip(tokens, at + 1);
    } else if (is_qualifier(token) || token.is_any({"struct", "union", "enum", "class", "typename"})) {
      ++at;
    } else if (token.is_any(
                   {"void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double"})) {
      named = true;
      ++at;
    } else if (!std::exchange(named, true)) {
      at = skip_type_name(tokens, at);
    } else {
      break;
    }
  }
  return named ? at : 0;
}

std::optional<Declarator> parse_declarator(Span tokens, bool may_be_bracketed) {
  std::size_t at = 0;
  const auto is_prefix = [&](const Token& token) {
    return token.is_any({"*", "&", "&&"}) || is_qualifier(token) ||
           (token == "(" && may_be_bracketed && at + 1 < tokens.size() && tokens[at + 1].is_any({"*", "&"}));
  };
  while (at < tokens.size() && is_prefix(tokens[at])) ++at;
  if (at == tokens.size() || !tokens[at].is_word()) return std::nullopt;
  Declarator result{tokens[at], {tokens.begin(), tokens.begin() + at}};
  std::size_t end = ++at;
  while (end < tokens.size() && tokens[end].is_any({"[", ")"})) end = skip(tokens, end);
  append(result.after, tokens.subspan(at, end - at));
  if (end == tokens.size()) return result;
  if (!tokens[end].is_any({"=", "{", "("})) return std::nullopt;
  append(result.value, tokens.subspan(tokens[end] == "=" ? end + 1 : end));
  return result;
}

}  // namespace

bool Declarator::is_pointer() const { return contains(before, "*"); }

bool Declarator::is_reference() const { return contains(before, "&") || contains(before, "&&"); }

int Declarator::rank() const {
  int count = 0;
  for (std::size_t at = 0; at < after.size(); at = skip(after, at)) count += after[at] == "[" ? 1 : 0;
  return count;
}

bool Declaration::has(std::string_view specifier) const { return contains(type, specifier); }

std::optional<Declaration> parse_declaration(Span given) {
  Declaration result;
  Tokens tokens;
  for (const Token& token : given) {
    if (!token.is_any({"@shared", "@exclusive"})) {
      tokens.push_back(token);
      continue;
    }
    const auto storage = token == "@shared" ? Declaration::Storage::shared : Declaration::Storage::exclusive;
    if (result.storage != Declaration::Storage::plain && result.storage != storage)
      refuse(token, "a variable cannot be both @shared and @exclusive");
    result.storage = storage;
  }
  const std::size_t end = end_of_type(tokens);
  if (end == 0 || end == tokens.size()) return std::nullopt;
  // Each declarator repeats it.
  if (end > most_depth) refuse(tokens[0], fmt::format("a type has at most {} tokens", most_depth));
  append(result.type, Span(tokens).first(end));
  for (const Span part : split(Span(tokens).subspan(end), ",")) {
    // `f(*p)` is a call, but `float (*p)[4]` is not.
    const bool may_be_bracketed = !part.empty() && skip(part, 0) < part.size() && part[skip(part, 0)] == "[";
    auto declarator = parse_declarator(part, may_be_bracketed);
    if (!declarator) return std::nullopt;
    result.declarators.push_back(std::move(*declarator));
  }
  return result;
}

}  // namespace rill::detail::okl
