#pragma once

#include "clc/lexer.hpp"

namespace rill::detail::clc {

struct Scope;

/// Reads a stretch of the source's tokens, whose names are those of a scope.
struct Cursor {
  Cursor(Span tokens, Scope* names) : at(tokens.data()), end(at + tokens.size()), scope(names) {}

  bool done() const { return at >= end; }
  Span rest() const { return {at, end}; }
  /// For messages.
  const Token& here() const { return done() ? end[-1] : *at; }
  bool is(std::string_view text, int ahead = 0) const { return ahead < end - at && at[ahead] == text; }
  bool is_any(std::initializer_list<std::string_view> texts) const { return !done() && at->is_any(texts); }
  bool is_word() const { return !done() && at->is_word(); }

  bool accept(std::string_view text) { return is(text) && ++at != nullptr; }
  const Token& next() {
    if (done()) unexpected();
    return *at++;
  }
  const Token& word() {
    if (!is_word()) unexpected();
    return *at++;
  }
  void expect(std::string_view text) {
    if (!accept(text)) unexpected();
  }
  void expect_end() const {
    if (!done()) unexpected();
  }

  /// Passes a token, or a whole bracket.
  void pass() { at += done() ? 0 : skip(rest(), 0); }
  /// Passes the bracket that `opener` opens, and returns what is in it.
  Span bracket(std::string_view opener) {
    if (!is(opener)) unexpected();
    const Token* first = at;
    pass();
    return {first + 1, at - 1};
  }
  Cursor enter(std::string_view opener) { return {bracket(opener), scope}; }

  [[noreturn]] void unexpected() const {
    refuse(here(), fmt::format("OpenCL cannot take the C++ {} '{}'", done() ? "that ends at" : "at", here().text));
  }

  const Token* at;
  const Token* end;
  Scope* scope;
  bool in_angles = false;  ///< So `>` is no operator.
};

}  // namespace rill::detail::clc
