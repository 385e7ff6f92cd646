// Reads and writes json as text.

#include <array>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <limits>
#include <occa/json.hpp>
#include <string_view>

#include "fail.hpp"

namespace occa {
namespace {

constexpr std::string_view escape_letters = "bfnrt\\\"";
constexpr std::string_view escaped_characters = "\b\f\n\r\t\\\"";

class JsonReader {
 public:
  explicit JsonReader(std::string_view text) : text_(text) {}

  json whole() {
    if (!skip_space()) return {};
    json result = value(0);
    if (skip_space()) refuse("the end");
    return result;
  }

 private:
  static constexpr int max_depth = 200;

  [[noreturn]] void refuse(const char* expected) const {
    detail::fail("json: expected ", expected, " at character ", at_ + 1, ", before '", text_.substr(at_, 40), "'");
  }

  /// Skips comments too. Returns whether any text is left.
  bool skip_space() {
    while (true) {
      at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
      if (text_.compare(at_, 2, "//") != 0) return at_ < text_.size();
      at_ = text_.find('\n', at_);
    }
  }

  bool take(char wanted) {
    if (!skip_space() || text_[at_] != wanted) return false;
    ++at_;
    return true;
  }

  bool at_quote() { return skip_space() && (text_[at_] == '"' || text_[at_] == '\''); }

  /// Passes the comma after an item, and returns whether another follows.
  bool more(char close, bool first) {
    if (take(close)) return false;
    if (!first && !take(',')) refuse(close == '}' ? "',' or '}'" : "',' or ']'");
    return first || !take(close);
  }

  std::string_view word() {
    std::string_view found = text_.substr(at_);
    found = found.substr(0, found.find_first_of(" \t\r\n,:{}[]"));
    found = found.substr(0, found.find("//"));
    at_ += found.size();
    return found;
  }

  std::string quoted() {
    const char quote = text_[at_++];
    std::string result;
    for (; at_ < text_.size() && text_[at_] != quote; ++at_) {
      if (text_[at_] != '\\' || at_ + 1 == text_.size()) {
        result += text_[at_];
      } else if (const std::size_t known = escape_letters.find(text_[++at_]); known != std::string_view::npos) {
        result += escaped_characters[known];
      } else {
        if (text_[at_] == 'u') result += '\\';  // A compiler reads it as JSON would.
        result += text_[at_];
      }
    }
    if (!take(quote)) refuse("a closing quote");
    return result;
  }

  /// Null unless the text is a T, with at most such a suffix.
  template <class T>
  static json number(std::string_view text, std::string_view suffixes) {
    T result{};
    const auto [end, error] = [&] {
      if constexpr (std::is_integral_v<T>) {
        if (text.starts_with("0x") || text.starts_with("0X"))
          return std::from_chars(text.begin() + 2, text.end(), result, 16);
      }
      return std::from_chars(text.begin(), text.end(), result);
    }();
    const bool whole = text.find_first_not_of(suffixes, end - text.data()) == std::string_view::npos;
    return error == std::errc() && whole ? json(result) : json();
  }

  json scalar() {
    const std::string_view text = word();
    if (text == "true" || text == "false") return text == "true";
    if (text == "null") return json().asNull();
    json result = number<int>(text, "");
    if (!result.isInitialized()) result = number<std::int64_t>(text, "lL");
    if (!result.isInitialized()) result = number<std::uint64_t>(text, "uUlL");
    if (!result.isInitialized()) result = number<double>(text, "lL");
    if (!result.isInitialized()) result = number<float>(text, "fF");
    if (result.isInitialized()) return result;
    at_ -= text.size();
    refuse("a value");
  }

  json value(int depth) {
    if (depth > max_depth) refuse("at most 200 levels");
    json result;
    if (take('[')) {
      result.asArray();
      for (bool first = true; more(']', first); first = false) result += value(depth + 1);
    } else if (take('{')) {
      result.asObject();
      for (bool first = true; more('}', first); first = false) {
        const std::string key = at_quote() ? quoted() : std::string(word());
        if (key.empty() || !take(':')) refuse("a key and ':'");
        result.object()[key] = value(depth + 1);
      }
    } else {
      result = at_quote() ? json(quoted()) : scalar();
    }
    return result;
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

void print_quoted(std::string& out, const std::string& text) {
  out += '"';
  for (const char character : text) {
    const std::size_t known = escaped_characters.find(character);
    if (known != std::string_view::npos) out += '\\';
    out += known == std::string_view::npos ? character : escape_letters[known];
  }
  out += '"';
}

/// The shortest text that reads back as the same number, and not as an integer.
template <class T>
std::string real_text(T value) {
  std::array<char, 32> digits{};
  std::string text(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
  if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
  return text;
}

}  // namespace

json json::parse(const std::string& text) { return JsonReader(text).whole(); }

json json::read(const std::string& path) {
  const std::ifstream file(path);
  if (!file || std::filesystem::is_directory(path)) detail::fail("json: cannot read '", path, "'");
  std::ostringstream text;
  text << file.rdbuf();
  return parse(text.str());
}

void json::write(const std::string& path) const {
  std::error_code reported_below;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), reported_below);
  std::ofstream file(path);
  if (!(file << dump() << '\n' << std::flush)) detail::fail("json: cannot write '", path, "'");
}

std::string json::literal() const {
  if (kind_ == Kind::boolean) return boolean() ? "true" : "false";
  if (kind_ == Kind::single) return real_text(static_cast<float>(number_)) + 'f';
  if (kind_ == Kind::real) return real_text(static_cast<double>(number_));
  if (number_ > std::numeric_limits<std::int64_t>::max()) return std::to_string(static_cast<udim_t>(number_)) + "UL";
  return std::to_string(static_cast<dim_t>(number_)) + (kind_ == Kind::long_integer ? "L" : "");
}

void json::print(std::string& out, int indent, int depth) const {
  if (isString()) return print_quoted(out, string_);
  if (!isArray() && !isObject()) {
    out += isNumber() ? literal() : "null";
    return;
  }
  bool empty = true;
  const auto new_line = [&](int level) {
    if (indent > 0) out.append(1, '\n').append(static_cast<std::size_t>(indent) * level, ' ');
  };
  const auto begin_item = [&] {
    if (!std::exchange(empty, false)) out += indent > 0 ? "," : ", ";
    new_line(depth + 1);
  };
  out += isArray() ? '[' : '{';
  for (const json& value : array_) {
    begin_item();
    value.print(out, indent, depth + 1);
  }
  for (const auto& [key, value] : object_) {
    if (!value.isInitialized()) continue;
    begin_item();
    print_quoted(out, key);
    value.print(out += ": ", indent, depth + 1);
  }
  if (!empty) new_line(depth);
  out += isArray() ? ']' : '}';
}

std::string json::dump(int indent) const {
  std::string out;
  if (isInitialized()) print(out, indent, 0);
  return out;
}

std::string json::toString() const { return isString() ? string_ : dump(); }

}  // namespace occa
