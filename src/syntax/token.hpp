#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace rill::detail::syntax {

/// Of brackets, statements, macros and includes. It bounds the translator's recursion.
inline constexpr int most_depth = 200;

struct Token {
  enum class Kind : std::uint8_t { word, number, other, attribute, directive };

  Kind kind = Kind::other;
  std::string text;  ///< An attribute's has its @, and a directive's is its whole line.
  const std::string* file = nullptr;
  int line = 0;
  int column = 0;

  bool is_word() const noexcept { return kind == Kind::word; }
  bool is_any(std::initializer_list<std::string_view> texts) const noexcept;
  bool opens() const noexcept { return is_any({"(", "[", "{"}); }
  bool closes() const noexcept { return is_any({")", "]", "}"}); }
  /// `=`, `+=` and the like.
  bool assigns() const noexcept;
  bool operator==(std::string_view other) const noexcept { return text == other; }
};

using Tokens = std::vector<Token>;
using Span = std::span<const Token>;

/// The paths that tokens point to.
using Files = std::deque<std::string>;

/// A message that starts with the token's place.
std::string placed(const Token& where, std::string_view rule);
/// Throws CompileError, with the token's place.
[[noreturn]] void refuse(const Token& where, std::string_view rule);

/// Throws unless the brackets match, within most_depth. The functions below rely on that.
void check_brackets(Span tokens);
/// The place after the token at `at`, or after its partner if it opens a bracket.
std::size_t skip(Span tokens, std::size_t at);
/// The place of the first `text` from `at` on that is in no further bracket. Otherwise that of the end of the tokens,
/// or of the bracket that `at` is in.
std::size_t find_outside(Span tokens, std::string_view text, std::size_t at = 0);
/// What is inside the bracket that opens at `at`.
Span inside(Span tokens, std::size_t at);
/// The place of the bracket that closes at `at`.
std::size_t partner_before(Span tokens, std::size_t at);
std::vector<Span> split(Span tokens, std::string_view separator);
/// The place after the attribute at `at` and its arguments.
std::size_t skip_attribute(Span tokens, std::size_t at);
/// The arguments of the attribute at `at`.
std::vector<Span> arguments_of(Span tokens, std::size_t at);

/// The tokens of `pattern`, which has a space between any two, at the place of `where`. Each `$` takes one of `parts`.
Tokens compose(const Token& where, std::string_view pattern, std::initializer_list<Span> parts = {});
void append(Tokens& to, Span more);
/// On one line.
std::string spell(Span tokens);

}  // namespace rill::detail::syntax
