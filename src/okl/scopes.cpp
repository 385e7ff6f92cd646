#include "okl/scopes.hpp"

#include <algorithm>

namespace rill::detail::okl {
namespace {

struct Infix {
  std::string_view text;
  int precedence;
  Operator operation;
};

// clang-format off
constexpr std::array<Infix, 18> infixes{{
    {"||", 1, {}}, {"&&", 2, {}}, {"|", 3, Operator::bit_or}, {"^", 4, Operator::bit_xor}, {"&", 5, Operator::bit_and},
    {"==", 6, Operator::equal}, {"!=", 6, Operator::unequal}, {"<", 7, Operator::less}, {">", 7, Operator::greater},
    {"<=", 7, Operator::at_most}, {">=", 7, Operator::at_least},
    {"<<", 8, Operator::shift_left}, {">>", 8, Operator::shift_right}, {"+", 9, Operator::add},
    {"-", 9, Operator::subtract}, {"*", 10, Operator::multiply}, {"/", 10, Operator::divide},
    {"%", 10, Operator::remainder}}};
// clang-format on

/// After a failure it is at the end of its tokens, and its result does not count.
class Reader {
 public:
  Reader(Span tokens, Scopes& scopes, Formulas& formulas, int depth)
      : tokens_(tokens), scopes_(scopes), formulas_(formulas), depth_(depth) {}

  Formula whole() {
    const Formula result = conditional();
    return failed_ || at_ < tokens_.size() ? formulas_.unknown(Scalar::f64) : result;
  }

 private:
  Formula part(Span tokens) { return Reader(tokens, scopes_, formulas_, depth_ + 1).whole(); }

  Formula fail() {
    failed_ = true;
    at_ = tokens_.size();
    return formulas_.unknown();
  }

  bool take(std::string_view text) {
    const bool is_next = at_ < tokens_.size() && tokens_[at_] == text;
    at_ += is_next ? 1 : 0;
    return is_next;
  }

  Formula small(int value) { return formulas_.constant({Scalar::i32, value}); }

  Formula conditional() {
    const Formula condition = binary(1);
    if (!take("?")) return condition;
    ++depth_;
    const Formula a = conditional();
    return take(":") ? formulas_.choice(condition, a, conditional()) : fail();
  }

  Formula binary(int least_precedence) {
    Formula left = unary();
    while (at_ < tokens_.size()) {
      const auto* infix = std::ranges::find(infixes, tokens_[at_].text, &Infix::text);
      if (infix == infixes.end() || infix->precedence < least_precedence) break;
      ++at_;
      const Formula right = binary(infix->precedence + 1);
      if (infix->precedence > 2) {
        left = formulas_.binary(infix->operation, left, right);
      } else {
        const Formula truth = formulas_.binary(Operator::unequal, right, small(0));
        left = infix->text == "||" ? formulas_.choice(left, small(1), truth) : formulas_.choice(left, truth, small(0));
      }
    }
    return left;
  }

  Formula unary() {
    if (at_ == tokens_.size() || depth_ > most_depth) return fail();
    ++depth_;
    const Formula result = operand(tokens_[at_]);
    --depth_;
    return result;
  }

  Formula operand(const Token& token) {
    if (take("+")) return unary();
    if (take("-")) return formulas_.binary(Operator::subtract, small(0), unary());
    if (take("!")) return formulas_.binary(Operator::equal, small(0), unary());
    if (take("~")) return formulas_.binary(Operator::bit_xor, small(-1), unary());
    if (take("true") || take("false")) return small(token == "true" ? 1 : 0);
    if (token == "(") {
      const Span content = bracketed();
      const auto type = scopes_.scalar(content);
      return type ? formulas_.cast(*type, unary()) : part(content);
    }
    ++at_;
    if (token.kind == Token::Kind::number) {
      const auto value = Value::parse(token.text);
      return value ? formulas_.constant(*value) : fail();
    }
    if (!token.is_word()) return fail();
    if (at_ < tokens_.size() && tokens_[at_] == "(") return call(token, bracketed());
    const Symbol* symbol = scopes_.find(token);
    if (symbol == nullptr) return formulas_.unknown(Scalar::f64);
    while (at_ < tokens_.size() && tokens_[at_] == "[") bracketed();
    if (symbol->fixed) return formulas_.constant(*symbol->fixed);
    return symbol->value >= 0 ? symbol->value : formulas_.unknown(symbol->type.value_or(Scalar::f64));
  }

  Span bracketed() {
    const Span content = inside(tokens_, at_);
    at_ = std::min(at_ + content.size() + 2, tokens_.size());
    return content;
  }

  Formula call(const Token& name, Span content) {
    const auto arguments = split(content, ",");
    if (const auto type = scopes_.scalar({&name, 1})) return formulas_.cast(*type, part(content));
    if (const auto type = scopes_.scalar(content); type && name == "sizeof") {
      const bool is_short = *type <= Scalar::u32 || *type == Scalar::f32;
      return formulas_.constant({Scalar::u64, is_short ? 4 : 8});
    }
    if (scopes_.find(name) != nullptr) return formulas_.unknown(Scalar::f64);
    if (arguments.size() == 1 && name.is_any({"ceil", "floor"}))
      return formulas_.rounded(name == "ceil", part(content));
    if (arguments.size() != 2 || !name.is_any({"min", "max"})) return formulas_.unknown(Scalar::f64);
    return formulas_.binary(name == "min" ? Operator::least : Operator::most, part(arguments[0]), part(arguments[1]));
  }

  const Span tokens_;
  Scopes& scopes_;
  Formulas& formulas_;
  int depth_;
  std::size_t at_ = 0;
  bool failed_ = false;
};

}  // namespace

void Scopes::leave() {
  for (; order_.size() > starts_.back(); order_.pop_back()) order_.back()->pop_back();
  starts_.pop_back();
}

Symbol& Scopes::add(const std::string& name, Symbol symbol) {
  symbol.depth = depth();
  return order_.emplace_back(&symbols_[name])->emplace_back(symbol);
}

Symbol* Scopes::find(const Token& name) {
  const auto known = name.is_word() ? symbols_.find(name.text) : symbols_.end();
  return known == symbols_.end() || known->second.empty() ? nullptr : &known->second.back();
}

void Scopes::keep_constants(const Formulas& formulas) {
  for (auto& [name, symbols] : symbols_) {
    Symbol& symbol = symbols.back();
    const Formula value = std::exchange(symbol.value, -1);
    if (value >= 0 && formulas.fixed(value)) symbol.fixed = formulas.evaluate(value, {});
  }
}

std::optional<Scalar> Scopes::scalar(Span type) {
  std::optional<Scalar> result;
  bool is_unsigned = false;
  for (const Token& token : type) {
    if (token.is_any({"const", "constexpr", "static", "typedef", "register", "std", "::"})) continue;
    is_unsigned |= token.is_any({"unsigned", "uint32_t", "uint64_t", "size_t"});
    if (const Symbol* symbol = find(token)) {
      if (symbol->kind != Symbol::Kind::type) return std::nullopt;
      return type.size() <= 4 && type.back().is_word() ? symbol->type : std::nullopt;
    }
    if (token.is_any({"int", "signed", "unsigned", "int32_t", "uint32_t"})) {
      result = result.value_or(Scalar::i32);
    } else if (token.is_any({"long", "int64_t", "uint64_t", "size_t", "ptrdiff_t"})) {
      result = Scalar::i64;
    } else if (token.is_any({"float", "double"}) && !result) {
      result = token == "float" ? Scalar::f32 : Scalar::f64;
    } else {
      return std::nullopt;
    }
  }
  return is_unsigned ? (result == Scalar::i32 ? Scalar::u32 : Scalar::u64) : result;
}

Formula Scopes::read(Span expression, Formulas& formulas) { return Reader(expression, *this, formulas, 0).whole(); }

std::optional<Operator> Scopes::operator_for(std::string_view text) {
  const auto* infix = std::ranges::find(infixes, text, &Infix::text);
  return infix == infixes.end() ? std::nullopt : std::optional(infix->operation);
}

}  // namespace rill::detail::okl
