// The header of an @outer, @inner or @tile loop.

#include <algorithm>

#include "okl/statement.hpp"

namespace rill::detail::okl {
namespace {

/// Whether it is one operand of a comparison.
bool is_operand(Span tokens) {
  for (std::size_t at = 0; at < tokens.size(); at = skip(tokens, at)) {
    if (tokens[at].is_any({"&&", "||", "?", ",", "==", "!=", "&", "|", "^", "<", ">", "<=", ">="})) return false;
  }
  return !tokens.empty();
}

void read_condition(Span condition, const Token& where, Loop& loop) {
  while (!condition.empty() && condition[0] == "(" && skip(condition, 0) == condition.size())
    condition = inside(condition, 0);
  const std::size_t size = condition.size();
  const bool is_left = size > 2 && condition[0] == loop.name.text;
  const bool is_right = size > 2 && !is_left && condition.back() == loop.name.text;
  const Token& comparison = is_left ? condition[1] : is_right ? condition[size - 2] : where;
  const Span bound = is_left ? condition.subspan(2) : condition.first(is_right ? size - 2 : 0);
  if (!comparison.is_any({"<", "<=", ">", ">="}) || !is_operand(bound) ||
      std::ranges::contains(bound, loop.name.text, &Token::text)) {
    refuse(size > 0 ? condition[0] : where,
           fmt::format("the condition must compare '{}' to a bound, by <, <=, > or >=", loop.name.text));
  }
  append(loop.bound, bound);
  loop.inclusive = comparison.text.size() == 2;
  loop.descends = comparison.text.starts_with(is_left ? '>' : '<');
}

void read_step(Span step, const Token& where, Loop& loop) {
  const std::string& name = loop.name.text;
  const Token* sign = nullptr;
  if (step.size() == 2 && (step[0] == name || step[1] == name)) {
    sign = &step[step[0] == name ? 1 : 0];
    if (sign->is_any({"++", "--"})) loop.step = compose(where, "1");
  } else if (step.size() > 2 && step[0] == name && step[1].is_any({"+=", "-="})) {
    sign = &step[1];
    if (find_outside(step, ",") == step.size()) append(loop.step, step.subspan(2));
  }
  if (loop.step.empty() || std::ranges::contains(loop.step, name, &Token::text))
    refuse(step.empty() ? where : step[0], fmt::format("the step must change '{}' by ++, --, += or -=", name));
  // `i > 0; i += -2` descends by 2.
  if (sign->text.starts_with('-') == loop.descends) return;
  if (sign->is_any({"++", "--"})) refuse(*sign, "the step leads away from the bound");
  loop.step = compose(where, "- ( $ )", {loop.step});
}

Loop read_header(const Statement& plain) {
  const Declaration* declared = plain.declaration.get();
  if (declared == nullptr || declared->declarators.size() != 1 || declared->declarators[0].value.empty() ||
      !declared->declarators[0].before.empty() || declared->has("float") || declared->has("double"))
    refuse(plain.first, "an @outer, @inner or @tile loop declares one integer, with its first value");
  Loop loop{.type = declared->type, .name = declared->declarators[0].name, .start = declared->declarators[0].value};
  const auto clauses = split(plain.head, ";");
  read_condition(clauses[1], plain.first, loop);
  read_step(clauses[2], plain.first, loop);
  return loop;
}

void read_role(Span tokens, std::size_t at, Loop& loop) {
  if (loop.role != Loop::Role::plain) refuse(tokens[at], "a loop has one @outer or @inner");
  loop.role = tokens[at] == "@outer" ? Loop::Role::outer : Loop::Role::inner;
  const auto arguments = arguments_of(tokens, at);
  if (arguments.empty()) return;
  if (arguments.size() > 1 || arguments[0].size() != 1 || !arguments[0][0].is_any({"0", "1", "2"}))
    refuse(tokens[at], fmt::format("the axis of {} is 0, 1 or 2", tokens[at].text));
  loop.axis = arguments[0][0].text[0] - '0';
}

Statement around(const Token& where, Loop loop, Statement body) {
  Statement result{Statement::Kind::counted, where};
  result.loop = std::make_unique<Loop>(std::move(loop));
  if (body.kind == Statement::Kind::block) {
    result.children.push_back(std::move(body));
  } else {
    result.children.push_back({Statement::Kind::block, where});
    result.children[0].children.push_back(std::move(body));
  }
  return result;
}

bool mentions(const Loop& loop, const Token& name) {
  return std::ranges::any_of(std::array{&loop.start, &loop.bound, &loop.step}, [&](const Tokens* tokens) {
    return std::ranges::contains(*tokens, name.text, &Token::text);
  });
}

/// Tiles within tiles have all their @outer loops first.
Statement beneath_outer_loops(const Token& where, Loop loop, Statement body) {
  if (loop.role == Loop::Role::inner && body.children.size() == 1 && body.children[0].is(Loop::Role::outer) &&
      !mentions(*body.children[0].loop, loop.name)) {
    Statement& outer = body.children[0];
    return around(outer.first, std::move(*outer.loop),
                  beneath_outer_loops(where, std::move(loop), std::move(outer.children[0])));
  }
  return around(where, std::move(loop), std::move(body));
}

std::optional<Statement> make_tile(Statement& plain, const Loop& marks, const Token& attribute,
                                   const std::vector<Span>& arguments) {
  constexpr std::string_view rule = "@tile takes a size, up to two of @outer and @inner, and check=true or check=false";
  if (arguments.empty() || arguments[0].empty() || marks.role != Loop::Role::plain) refuse(attribute, rule);
  Loop tiles = read_header(plain);
  tiles.implies_barrier = marks.implies_barrier;
  tiles.most_threads = marks.most_threads;
  Loop within = tiles;
  for (std::size_t at = 1; at < arguments.size(); ++at) {
    const Span argument = arguments[at];
    const std::string text = spell(argument);
    if (text == "check = false") {
      within.bound.clear();
    } else if (at < 3 && !argument.empty() && argument[0].is_any({"@outer", "@inner"})) {
      read_role(argument, 0, at == 1 ? tiles : within);
    } else if (text != "check = true") {
      refuse(attribute, rule);
    }
  }
  if (tiles.role == Loop::Role::plain && within.role == Loop::Role::plain) return std::nullopt;
  if (std::ranges::find(arguments[0], Token::Kind::attribute, &Token::kind) != arguments[0].end())
    refuse(attribute, rule);
  tiles.name.text = "rill_tile_" + tiles.name.text;
  tiles.step = compose(attribute, "( $ ) * ( $ )", {arguments[0], tiles.step});
  within.start = {tiles.name};
  append(within.size, arguments[0]);
  return around(plain.first, std::move(tiles),
                beneath_outer_loops(plain.first, std::move(within), std::move(plain.children[0])));
}

}  // namespace

std::optional<Statement> make_counted(Statement& plain, Span attributes) {
  Loop marks;
  std::optional<std::size_t> tile;
  for (std::size_t at = 0; at < attributes.size(); at = skip_attribute(attributes, at)) {
    const Token& token = attributes[at];
    if (token.is_any({"@outer", "@inner"})) {
      read_role(attributes, at, marks);
    } else if (token == "@tile") {
      tile = at;
    } else if (token == "@nobarrier") {
      marks.implies_barrier = false;
    } else if (token == "@max_inner_dims") {
      for (const Span extent : arguments_of(attributes, at))
        marks.most_threads.emplace_back(extent.begin(), extent.end());
      if (marks.most_threads.empty() || marks.most_threads.size() > 3)
        refuse(token, "@max_inner_dims takes one to three extents");
    } else if (token != "@simd_length" && token != ",") {
      refuse(token, "the fourth clause of a 'for' has only attributes of loops");
    }
  }
  if (tile) return make_tile(plain, marks, attributes[*tile], arguments_of(attributes, *tile));
  if (marks.role == Loop::Role::plain) return std::nullopt;
  Loop loop = read_header(plain);
  loop.role = marks.role;
  loop.axis = marks.axis;
  loop.implies_barrier = marks.implies_barrier;
  loop.most_threads = std::move(marks.most_threads);
  return around(plain.first, std::move(loop), std::move(plain.children[0]));
}

}  // namespace rill::detail::okl
