#include "okl/prescan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "okl/syntax.hpp"

namespace rill::detail::okl {
namespace {

class Prescan {
 public:
  Prescan(std::string_view text, const std::string& path) : text_(text), path_(path) {}

  std::string run() && {
    while (at_ < text_.size()) step();
    end_line();
    return std::move(result_) + "\n\n";
  }

 private:
  void step() {
    const std::string_view rest = text_.substr(at_);
    const auto first = static_cast<unsigned char>(rest[0]);
    if (first == '\\') return backslash(rest);
    if (rest.starts_with("//")) return line_comment(rest.substr(0, end_of_line(rest)));
    if (rest.starts_with("/*")) {
      const std::size_t end = rest.find("*/", 2);
      if (end == std::string_view::npos) fail("this comment is never closed");
      return blank(end + 2);
    }
    if (first == '\n') end_line();
    if (std::isspace(first) != 0) return keep(1);
    ++pieces_;
    if (first == '"' || first == '\'') return keep(literal_size(rest));
    if (const std::size_t size = number_size(rest); size > 0) return number(rest.substr(0, size));
    if (std::isalpha(first) != 0 || first == '_') return word(rest);
    if (const std::size_t size = pieces_ == 1 ? hash_size(rest) : 0; size > 0) {
      if (const std::size_t more = attributes_pragma_size(rest.substr(size)); more > 0) return blank(size + more);
      directive_ = "#";
      return keep(size);
    }
    if (directive_.empty()) parentheses_ = std::max(0, parentheses_ + (first == '(' ? 1 : first == ')' ? -1 : 0));
    keep(1);
  }

  /// Of the sign that starts a directive, in any of its spellings; otherwise 0.
  static std::size_t hash_size(std::string_view rest) {
    return rest.starts_with('#') ? 1 : rest.starts_with("%:") ? 2 : rest.starts_with("?\?=") ? 3 : 0;
  }

  /// Of the words before attributes that are hidden from other compilers; otherwise 0.
  static std::size_t attributes_pragma_size(std::string_view rest) {
    std::size_t end = 0;
    for (const std::string_view word : {"pragma", "occa", "attributes"}) {
      end = std::min(rest.find_first_not_of(" \t", end), rest.size());
      if (!rest.substr(end).starts_with(word)) return 0;
      end += word.size();
    }
    return end;
  }

  void number(std::string_view text) {
    const bool is_binary = text.starts_with("0b") || text.starts_with("0B");
    const auto value =
        is_binary || text.find_first_of("pP") != std::string_view::npos ? Value::parse(text) : std::nullopt;
    if (!value) {
      std::ranges::remove_copy(text, std::back_inserter(result_), '\'');
    } else if (is_binary) {
      result_ +=
          fmt::format("{:#x}{}", static_cast<std::uint64_t>(value->integer), text.substr(text.find_last_of("01") + 1));
    } else {
      result_ += fmt::format("{:.16e}{}", value->real, value->type == Scalar::f32 ? "f" : "");
    }
    at_ += text.size();
  }

  void end_line() {
    if (directive_ == "pragma" && pieces_ == 2) result_ += " rill";  // Wave crashes on an empty one.
    if (directive_ == "pragma" && parentheses_ > 0) result_ += fmt::format(" {}", pragma_end);
    directive_ = {};
    pieces_ = 0;
  }

  /// Blanks may come between it and the end of its line. Elsewhere it is a blank itself, as OCCA has it.
  void backslash(std::string_view rest) {
    const std::size_t next = rest.find_first_not_of(" \t", 1);
    const bool joins = next != std::string_view::npos && rest[next] == '\n';
    result_ += joins ? "\\\n" : " ";
    at_ += joins ? next + 1 : 1;
  }

  void word(std::string_view rest) {
    const auto end = std::ranges::find_if(rest, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
    const std::string_view name(rest.begin(), end);
    if (pieces_ == 2 && directive_ == "#") {
      const std::string_view after = rest.substr(name.size());
      if (after.starts_with("\\\n") && after.size() > 2 && std::isalpha(static_cast<unsigned char>(after[2])) != 0)
        fail("a directive's name must be on one line");
      directive_ = name;
      if (name == "elifdef" || name == "elifndef") {
        result_ += name == "elifdef" ? "elif defined" : "elif !defined";
        at_ += name.size();
        return;
      }
    }
    if (pieces_ == 3 && directive_ == "define") result_ += definition_mark;
    result_ += name == "__FILE__" ? file_macro : name;
    at_ += name.size();
  }

  static std::size_t end_of_line(std::string_view rest) {
    std::size_t end = 1;
    while (end < rest.size() && (rest[end] != '\n' || rest[end - 1] == '\\')) ++end;
    return end;
  }

  /// One that is not closed, like an apostrophe in skipped text, takes its line.
  static std::size_t literal_size(std::string_view rest) {
    std::size_t end = 1;
    while (end < rest.size() && rest[end] != rest[0] && rest[end] != '\n') end += rest[end] == '\\' ? 2 : 1;
    return std::min(end < rest.size() && rest[end] == '\n' ? end : end + 1, rest.size());
  }

  void keep(std::size_t size) {
    result_ += text_.substr(at_, size);
    at_ += size;
  }

  void line_comment(std::string_view text) {
    if (text.contains('\n')) return blank(text.size());
    at_ += text.size();
  }

  /// It stays a comment, since one may span lines within a directive.
  void blank(std::size_t size) {
    result_ += "/*";
    for (const char c : text_.substr(at_, size).substr(2, size < 4 ? 0 : size - 4)) result_ += c == '\n' ? c : ' ';
    result_ += size > 2 && text_[at_ + 1] == '/' && text_[at_ + size - 1] == '\n' ? "\n*/" : "*/";
    at_ += size;
  }

  [[noreturn]] void fail(const std::string& rule) const {
    const std::string_view before = text_.substr(0, at_);
    refuse({.file = &path_,
            .line = 1 + static_cast<int>(std::ranges::count(before, '\n')),
            .column = static_cast<int>(at_ - before.rfind('\n'))},
           rule);
  }

  const std::string_view text_;
  const std::string& path_;
  std::string result_;
  std::size_t at_ = 0;
  int parentheses_ = 0;  ///< Those that are open, outside directives.
  // Of the current line.
  std::string_view directive_;
  int pieces_ = 0;
};

}  // namespace

std::string prescan(std::string_view text, const std::string& path) { return Prescan(text, path).run(); }

}  // namespace rill::detail::okl
