#include "okl/attributes.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace rill::detail::okl {
namespace {

/// Indexing repeats the extents, which may be indexed themselves.
constexpr std::size_t most_added_tokens = 4'000'000;

struct Dimensions {
  std::vector<Tokens> extents;
  std::vector<std::size_t> order;  ///< Of the axes, fastest first. Empty for the plain one.
  bool is_type = false;
};

class Lowering {
 public:
  explicit Lowering(std::size_t size) : most_tokens_(size + most_added_tokens) {}

  Tokens run(Span tokens) {
    Tokens out;
    if (++depth_ > most_depth) refuse(tokens[0], fmt::format("attributes nest more than {} deep", most_depth));
    for (std::size_t at = 0; at < tokens.size();) {
      const Token& token = tokens[at];
      const std::size_t before = out.size();
      at = token.kind == Token::Kind::attribute ? attribute(tokens, at, out) : plain(tokens, at, out);
      made_ += std::max(out.size(), before + 1) - before - 1;
      if (made_ > most_tokens_) refuse(token, fmt::format("attributes add more than {} tokens", most_added_tokens));
    }
    --depth_;
    return out;
  }

  bool has_locks = false;

 private:
  std::size_t plain(Span tokens, std::size_t at, Tokens& out) {
    const Token& token = tokens[at];
    const Token& next = tokens[std::min(at + 1, tokens.size() - 1)];
    if (token == "@") refuse(token, "an attribute's name must follow '@'");
    if (token == "typedef") in_typedef_ = true;
    if (token.is_word()) {
      const auto known = dimensions_.find(token.text);
      if (known != dimensions_.end() && !known->second.empty() && (at == 0 || !tokens[at - 1].is_any({".", "->"}))) {
        const Dimensions& found = known->second.back();
        if (found.is_type && (next.is_word() || next.is_any({"*", "&", "@restrict"}))) pending_ = found;
        if (!found.is_type && next == "(") return index(tokens, at, Dimensions(found), out);
      }
      const std::size_t after = past_attributes(tokens, at + 1);
      const bool is_name = after == tokens.size() || tokens[after].is_any({",", ";", "=", "[", ")"});
      if (is_name && (!pending_.extents.empty() || !pending_.order.empty()) && parentheses_ == pending_level_)
        declare(token, pending_);
    }
    if (token.is_any({";", "{"}) || (token.is_any({",", ")"}) && parentheses_ == pending_level_ && parentheses_ > 0))
      pending_ = {};
    if (token == "=" && parentheses_ == pending_level_) std::swap(pending_, held_);
    if (token == "," && parentheses_ == 0 && !held_.extents.empty()) pending_ = std::exchange(held_, {});
    if (token == ";") held_ = {};
    if (token == ";") in_typedef_ = false;
    parentheses_ += token.is_any({"(", "["}) ? 1 : token.is_any({")", "]"}) ? -1 : 0;
    if (pending_.extents.empty() && pending_.order.empty() && held_.extents.empty()) pending_level_ = parentheses_;
    braces_ += token == "{" ? 1 : token == "}" ? -1 : 0;
    if (token.is_any({"}", ";"}) && parentheses_ == 0) leave_scopes();
    out.push_back(token);
    if (token == "*" && std::exchange(wants_restrict_, false)) append(out, compose(token, "__restrict__"));
    if (token.is_any({",", ";", ")"})) wants_restrict_ = false;
    return at + 1;
  }

  static std::size_t past_attributes(Span tokens, std::size_t at) {
    for (int seen = 0; seen < 8 && at < tokens.size() && tokens[at].kind == Token::Kind::attribute; ++seen)
      at = skip_attribute(tokens, at);
    return at;
  }

  std::size_t attribute(Span tokens, std::size_t at, Tokens& out) {
    const Token& token = tokens[at];
    const std::size_t end = skip_attribute(tokens, at);
    if (token == "@atomic") return atomic(tokens, at, out);
    if (token.is_any({"@dim", "@dimOrder"})) {
      dimension(token, arguments_of(tokens, at), tokens.subspan(past_attributes(tokens, end)), out);
    } else if (token == "@restrict") {
      // After the star, or else after the name. Before the type it waits for the star.
      const std::size_t star = out.size() - (!out.empty() && out.back().is_word() ? 2 : 1);
      wants_restrict_ = star >= out.size() || out[star] != "*";
      if (!wants_restrict_) out.insert(out.begin() + star + 1, compose(token, "__restrict__")[0]);
    } else if (token == "@directive") {
      const auto arguments = arguments_of(tokens, at);
      if (arguments.size() != 1 || arguments[0].size() != 1 || !arguments[0][0].text.starts_with("\"#"))
        refuse(token, "@directive takes one string that starts with '#'");
      out.push_back(token);
      out.back().kind = Token::Kind::directive;
      out.back().text = unquote(arguments[0][0].text);
    } else if (token.is_any({"@kernel", "@outer", "@inner", "@tile", "@shared", "@exclusive", "@barrier", "@nobarrier",
                             "@max_inner_dims", "@simd_length"})) {
      out.push_back(token);
      return at + 1;
    } else if (token != "@global") {
      refuse(token, fmt::format("OKL has no attribute {}", token.text));
    }
    return end;
  }

  static std::string unquote(std::string_view literal) {
    std::string text;
    for (std::size_t at = 1; at + 1 < literal.size(); ++at) text += literal[literal[at] == '\\' ? ++at : at];
    return text;
  }

  /// It follows a name, or else it stands before the names that it is for.
  void dimension(const Token& token, const std::vector<Span>& arguments, Span after, const Tokens& out) {
    if (arguments.empty() || std::ranges::any_of(arguments, &Span::empty))
      refuse(token, fmt::format("{} takes a value for each axis", token.text));
    Dimensions* target = &pending_;
    if (after.empty() || after[0].is_any({",", ";", "=", ")"})) {
      std::size_t name = out.size();
      while (name > 0 && out[name - 1] == "]") name = partner_before(out, name - 1);
      if (name == 0 || !out[name - 1].is_word()) refuse(token, fmt::format("{} belongs to a declaration", token.text));
      const Token& word = out[name - 1];
      const bool is_known = !declared_.empty() && declared_.back().name == word.text &&
                            declared_.back().line == word.line && declared_.back().column == word.column;
      if (!is_known) declare(word, {});
      target = &dimensions_[word.text].back();
    }
    Lowering extents(most_tokens_);
    extents.depth_ = depth_;
    if (token == "@dim") target->extents.clear();
    if (token == "@dimOrder") target->order.clear();
    for (const Span argument : arguments) {
      if (token == "@dim") {
        target->extents.push_back(extents.run(argument));
        continue;
      }
      const std::size_t axis = std::strtoul(argument[0].text.c_str(), nullptr, 10);
      if (argument.size() != 1 || argument[0].kind != Token::Kind::number || axis >= arguments.size() ||
          std::ranges::contains(target->order, axis))
        refuse(argument[0], "@dimOrder takes each axis's number once");
      target->order.push_back(axis);
    }
  }

  void declare(const Token& name, Dimensions dimensions) {
    dimensions.is_type = in_typedef_;
    dimensions_[name.text].push_back(std::move(dimensions));
    // A parameter belongs to the block that follows.
    declared_.push_back({name.text, braces_ + (parentheses_ > 0 ? 1 : 0), name.line, name.column});
  }

  void leave_scopes() {
    for (; !declared_.empty() && declared_.back().braces > braces_; declared_.pop_back())
      dimensions_[declared_.back().name].pop_back();
  }

  std::size_t index(Span tokens, std::size_t at, Dimensions dimensions, Tokens& out) {
    const Token& name = tokens[at];
    const auto indices = split(inside(tokens, at + 1), ",");
    if (dimensions.order.empty()) {
      dimensions.order.resize(dimensions.extents.size());
      std::iota(dimensions.order.begin(), dimensions.order.end(), 0);
    }
    if (dimensions.order.size() != dimensions.extents.size())
      refuse(name, fmt::format("the @dim and @dimOrder of '{}' differ in their number of axes", name.text));
    if (indices.size() != dimensions.extents.size() || std::ranges::any_of(indices, &Span::empty))
      refuse(name, fmt::format("'{}' has a @dim of {} axes, and takes as many indices", name.text,
                               dimensions.extents.size()));
    if (indices.size() > 16) refuse(name, "@dim takes at most 16 axes");
    Tokens place;
    ++parentheses_;
    for (auto axis = dimensions.order.rbegin(); axis != dimensions.order.rend(); ++axis) {
      const Tokens own = run(indices[*axis]);
      place = place.empty() ? own : compose(name, "( $ ) + ( $ ) * ( $ )", {own, dimensions.extents[*axis], place});
    }
    --parentheses_;
    append(out, compose(name, "$ [ $ ]", {{&name, 1}, place}));
    return skip(tokens, at + 1);
  }

  std::size_t atomic(Span tokens, std::size_t at, Tokens& out) {
    const Token& token = tokens[at++];
    const bool is_block = at < tokens.size() && tokens[at] == "{";
    const std::size_t end = is_block ? skip(tokens, at) : find_outside(tokens, ";", at) + 1;
    if (end > tokens.size() || (!is_block && tokens[end - 1] != ";") || end - at < 3)
      refuse(token, "@atomic stands before an update or a block");
    const Tokens body = run(is_block ? inside(tokens, at) : tokens.subspan(at, end - at));
    const bool is_one = find_outside(body, ";") + 1 == body.size() && body.size() > 2;
    const auto changes =
        std::ranges::count_if(body, [](const Token& one) { return one.assigns() || one.is_any({"++", "--"}); });
    // An atomic update covers only its own target, and does not wait for a lock.
    const bool is_plain =
        is_block ? changes == 1 && !has_locks : changes == 1 || find_outside(body, "=") == body.size();
    Tokens update = is_one && is_plain ? atomic_update(token, Span(body).first(body.size() - 1)) : Tokens();
    if (update.empty()) {
      has_locks = true;
      update = compose(token, "{ rill_okl :: Lock rill_lock ; $ }", {body});
    }
    append(out, update);
    return end;
  }

  /// Empty unless the statement is one plain update.
  static Tokens atomic_update(const Token& where, Span statement) {
    if (statement[0].is_any({"if", "for", "while", "do", "switch"})) return {};
    constexpr std::string_view pattern = "rill_okl :: atomic ( $ ) $ ;";
    if (statement[0].is_any({"++", "--"})) return compose(where, pattern, {statement.subspan(1), statement.first(1)});
    std::size_t at = 0;
    while (at < statement.size() && !statement[at].assigns()) at = skip(statement, at);
    if (at == statement.size() && statement.back().is_any({"++", "--"})) --at;
    if (at == statement.size() || at == 0) return {};
    const Span target = statement.first(at);
    if (statement[at] != "=") return compose(where, pattern, {target, statement.subspan(at)});
    Tokens value;
    for (std::size_t from = at + 1; from < statement.size();) {
      const bool is_target = from + at <= statement.size() && !statement[from - 1].is_any({".", "->"}) &&
                             std::ranges::equal(target, statement.subspan(from, at), {}, &Token::text, &Token::text);
      append(value, is_target ? Span(compose(where, "rill_old")) : statement.subspan(from, 1));
      from += is_target ? at : 1;
    }
    return compose(where, "rill_okl :: atomic ( $ ) = [ & ] ( auto rill_old ) { return $ ; } ;", {target, value});
  }

  struct Declared {
    std::string name;
    int braces;
    int line;
    int column;
  };

  const std::size_t most_tokens_;
  std::size_t made_ = 0;
  int depth_ = 0;
  std::map<std::string, std::vector<Dimensions>> dimensions_;  ///< The innermost last.
  std::vector<Declared> declared_;
  Dimensions pending_;  ///< For the names of the declaration that is being read.
  Dimensions held_;     ///< The same, during an initialiser.
  int pending_level_ = 0;
  int parentheses_ = 0;
  int braces_ = 0;
  bool in_typedef_ = false;
  bool wants_restrict_ = false;
};

}  // namespace

Tokens lower_attributes(Span tokens) {
  Lowering first(tokens.size());
  Tokens lowered = first.run(tokens);
  if (!first.has_locks) return lowered;
  Lowering again(tokens.size());
  again.has_locks = true;
  return again.run(tokens);
}

}  // namespace rill::detail::okl
