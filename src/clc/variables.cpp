// Local variables, and global and static constants.

#include <algorithm>

#include "clc/translator.hpp"

namespace rill::detail::clc {

std::string Translator::locals(Cursor& in) {
  const Specifiers given = specifiers(in);
  if (in.is("[") || (in.is_any({"&", "&&"}) && in.is("[", 1))) return bindings(in, given.type);
  std::string text;
  while (!in.done() && !in.is(";")) {
    Declarator declared = declarator(in, given.type);
    if (declared.name == nullptr) in.unexpected();
    declared.alignment_bytes = std::max(declared.alignment_bytes, given.alignment_bytes);
    const Cursor tokens(until_comma(in), in.scope);
    if (given.is_typedef) {
      bind(in.scope, *declared.name, Entity::of(declared.type));
    } else {
      auto initial =
          tokens.done() ? default_value(declared.type, *declared.name) : initial_value(tokens, declared.type);
      text += local(given, declared, std::move(initial), in.scope);
    }
    in.accept(",");
  }
  return text;
}

std::string Translator::local(const Specifiers& given, const Declarator& declared, std::optional<Expression> initial,
                              Scope* scope) {
  const Token& word = *declared.name;
  const Type* type = types_.qualified(declared.type, given.is_constexpr ? Type::constant : 0);
  const std::string name = new_name(word.text);
  Places places{type->is(Kind::reference) ? output_.new_space() : in_private, output_.new_space()};
  if (given.is_shared) {
    current_->shared.push_back({name, type, places.to, declared.alignment_bytes});
    bind(scope, word, Entity::of(object(name, types_.reference(type), {in_local, places.to})));
    return "";
  }
  if (given.is_static && !type->is_const())
    refuse(word, fmt::format("OpenCL has no global or static variables; make '{}' const", word.text));
  if (initial && type->is(Kind::reference) && initial->type != nullptr) places.to = initial->places.to;
  if (initial) initial = initialiser(std::move(*initial), type, places, word);
  if (initial && initial->is_fixed && !type->is_number() && (given.is_static || given.is_constexpr)) {
    initial->type = type;
    bind(scope, word, Entity::of(table(word, *initial, declared.alignment_bytes)));
    return "";
  }
  Expression variable = object(name, type, places);
  if (initial && type->is_const() && (type->qualifiers & Type::changing) == 0) variable.constant = initial->constant;
  bind(scope, word, Entity::of(std::move(variable)));
  return fmt::format(
      "{}{}{}{}; ", spell(type, name, places, word),
      declared.alignment_bytes > 0 ? fmt::format(" __attribute__((aligned({})))", declared.alignment_bytes) : "",
      initial ? " = " : "", initial ? initial->text : "");
}

/// `auto [a, b] = value`, from after the `auto`.
std::string Translator::bindings(Cursor& in, const Type* pattern) {
  const Token& where = *in.at;
  if (!in.is("[")) pattern = types_.reference(pattern, in.next() == "&&");
  const std::vector<Span> names = split(in.bracket("["), ",");
  const Expression value = initial_value({until_comma(in), in.scope}, pattern);
  const std::string text = local({}, {pattern, &where}, value, in.scope);
  Expression whole = in.scope->names[where.text].value;
  const auto fields = [&]() -> const std::vector<Field>& { return members(whole.type, where)->record->fields; };
  if (!whole.type->is(Kind::array) && names.size() > 1 && fields().size() == 1)
    whole = field_of(whole, fields()[0], where);
  for (std::size_t at = 0; at < names.size(); ++at) {
    bind(in.scope, names[at].front(),
         Entity::of(whole.type->is(Kind::array)
                        ? Expression{fmt::format("{}[{}]", whole.text, at), whole.type->element, whole.places, true}
                        : field_of(whole, fields().at(at), where)));
  }
  return text;
}

/// A constant whose value is not fixed is worked out where it is used.
Entity Translator::global(const Specifiers& given, const Declarator& declared, Cursor initialiser) {
  const Token& word = *declared.name;
  if (!given.is_constexpr && !declared.type->is_const())
    refuse(word, fmt::format("OpenCL has no global or static variables; make '{}' const", word.text));
  const Type* type = declared.type;
  Expression value = initial_value(initialiser, type);
  value = convert(std::move(value), type, word);
  value.type = types_.qualified(type, Type::constant);
  return Entity::of(value.is_fixed && !type->is_number() ? table(word, value, declared.alignment_bytes) : value);
}

/// `initial` is a compound literal.
Expression Translator::table(const Token& name, const Expression& initial, std::int64_t alignment_bytes) {
  if (initial.is_object) return initial;
  const std::string mark = output_.add(name.text, &name);
  const std::size_t first = initial.text.find('{');
  output_.define(mark,
                 fmt::format("{}{} = {};", spell_object(initial.type, mark, "__constant ", in_global, name),
                             alignment_bytes > 0 ? fmt::format(" __attribute__((aligned({})))", alignment_bytes) : "",
                             initial.text.substr(first, initial.text.rfind('}') + 1 - first)));
  return {.text = mark, .type = initial.type, .places = {in_constant}, .is_object = true};
}

}  // namespace rill::detail::clc
