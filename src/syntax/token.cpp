#include "syntax/token.hpp"

#include <algorithm>
#include <cctype>
#include <rill/error.hpp>

namespace rill::detail::syntax {

bool Token::is_any(std::initializer_list<std::string_view> texts) const noexcept {
  return std::ranges::contains(texts, text);
}

bool Token::assigns() const noexcept {
  return text.ends_with('=') && is_any({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="});
}

std::string placed(const Token& where, std::string_view rule) {
  return fmt::format("{}:{}:{}: {}", *where.file, where.line, where.column, rule);
}

void refuse(const Token& where, std::string_view rule) { throw CompileError(placed(where, rule)); }

void check_brackets(Span tokens) {
  std::vector<const Token*> open;
  for (const Token& token : tokens) {
    if (token.opens()) {
      if (open.size() == most_depth) refuse(token, fmt::format("brackets nest more than {} deep", most_depth));
      open.push_back(&token);
    } else if (token.closes()) {
      if (open.empty()) refuse(token, fmt::format("this '{}' closes nothing", token.text));
      if (*open.back() != (token == ")" ? "(" : token == "]" ? "[" : "{")) {
        refuse(token,
               fmt::format("'{}' cannot close the '{}' of line {}", token.text, open.back()->text, open.back()->line));
      }
      open.pop_back();
    }
  }
  if (!open.empty()) refuse(*open.back(), fmt::format("this '{}' is never closed", open.back()->text));
}

std::size_t skip(Span tokens, std::size_t at) {
  int depth = 0;
  do {
    depth += tokens[at].opens() ? 1 : tokens[at].closes() ? -1 : 0;
  } while (++at < tokens.size() && depth > 0);
  return at;
}

std::size_t find_outside(Span tokens, std::string_view text, std::size_t at) {
  while (at < tokens.size() && tokens[at] != text && !tokens[at].closes()) at = skip(tokens, at);
  return at;
}

Span inside(Span tokens, std::size_t at) { return tokens.subspan(at + 1, find_outside(tokens, "", at + 1) - at - 1); }

std::size_t partner_before(Span tokens, std::size_t at) {
  for (int depth = 1; depth > 0 && at > 0;) {
    --at;
    depth += tokens[at].closes() ? 1 : tokens[at].opens() ? -1 : 0;
  }
  return at;
}

std::vector<Span> split(Span tokens, std::string_view separator) {
  std::vector<Span> parts;
  for (std::size_t at = 0; !tokens.empty() && at <= tokens.size();) {
    const std::size_t end = find_outside(tokens, separator, at);
    parts.push_back(tokens.subspan(at, end - at));
    at = end + 1;
  }
  return parts;
}

std::size_t skip_attribute(Span tokens, std::size_t at) {
  // What follows these may well start with a parenthesis of its own.
  const bool is_bare = tokens[at].is_any({"@atomic", "@restrict", "@global", "@shared", "@exclusive"});
  return !is_bare && at + 1 < tokens.size() && tokens[at + 1] == "(" ? skip(tokens, at + 1) : at + 1;
}

std::vector<Span> arguments_of(Span tokens, std::size_t at) {
  return split(skip_attribute(tokens, at) > at + 1 ? inside(tokens, at + 1) : Span(), ",");
}

Tokens compose(const Token& where, std::string_view pattern, std::initializer_list<Span> parts) {
  Tokens result;
  const Span* part = parts.begin();
  while (!pattern.empty()) {
    const std::string_view text = pattern.substr(0, pattern.find(' '));
    pattern.remove_prefix(std::min(text.size() + 1, pattern.size()));
    if (text == "$") {
      append(result, *part++);
      continue;
    }
    const auto first = static_cast<unsigned char>(text.front());
    const auto kind = std::isdigit(first) != 0                   ? Token::Kind::number
                      : std::isalpha(first) != 0 || first == '_' ? Token::Kind::word
                                                                 : Token::Kind::other;
    result.push_back({kind, std::string(text), where.file, where.line, where.column});
  }
  return result;
}

void append(Tokens& to, Span more) { to.insert(to.end(), more.begin(), more.end()); }

std::string spell(Span tokens) {
  std::string text;
  for (const Token& token : tokens) text += (text.empty() ? "" : " ") + token.text;
  return text;
}

}  // namespace rill::detail::syntax
