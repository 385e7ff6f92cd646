// Classes and closures: their members and layouts, and how C spells types.

#include <algorithm>

#include "clc/translator.hpp"

namespace rill::detail::clc {

Record& Translator::new_record(const Token& name, Scope* parent) {
  Record& record = records_.emplace_back(&name, new_scope(parent, Scope::Kind::record));
  record.scope->record = &record;
  record.type = types_.add({.kind = Kind::record, .name = name.text, .record = &record});
  return record;
}

const Type* Translator::record_type(Cursor& in) {
  const Token& keyword = in.next();
  if (in.accept("alignas")) in.pass();
  const Token& word = in.is_word() ? *in.at : keyword;
  const bool has_name = &word != &keyword;
  const bool defines = !has_name || in.is("{", 1) || in.is(":", 1) || in.is("final", 1);
  if (!defines && !in.is(";", 1) && !find(in.scope, word.text, &word).is(Entity::Kind::none)) return name(in).type;
  const auto known = has_name ? in.scope->names.find(word.text) : in.scope->names.end();
  const Type* earlier = known != in.scope->names.end() ? known->second.type : nullptr;
  Record& record = earlier != nullptr && earlier->is(Kind::record) ? *earlier->record : new_record(word, in.scope);
  if (has_name) bind(in.scope, in.next(), Entity::of(record.type));
  if (!defines) return record.type;
  while (!in.done() && !in.is("{")) in.pass();
  in.bracket("{");
  record.tokens = {&keyword, in.at};
  if (in.is("alignas")) record.alignment_bytes = alignment_in(in);
  return record.type;
}

Scope* Translator::members(const Type* type, const Token& where) {
  if (type->record == nullptr) refuse(where, fmt::format("{} has no members", describe(type)));
  Record& record = *type->record;
  if (record.is_opened) return record.scope;
  const Nested nested(*this, where);
  if (record.generic != nullptr) {
    const auto [definition, scope] = choose(*record.generic, record.arguments);
    record.tokens = definition->tokens;
    record.scope->parent = scope;
    record.scope->names[record.name->text] = {
        .kind = Entity::Kind::type, .type = record.type, .generic = record.generic};
  }
  Cursor in(record.tokens, record.scope->parent);
  if (!std::ranges::contains(record.tokens, "{", &Token::text))
    refuse(where, fmt::format("'{}' is not defined", type->name));
  record.is_union = in.next() == "union";
  if (in.is("alignas")) record.alignment_bytes = alignment_in(in);
  while (!in.done() && !in.is_any({"{", ":"})) in.pass();
  while (in.accept(":") || in.accept(",")) {
    if (in.is_any({"public", "protected", "private"})) in.next();
    const Token& base = in.here();
    record.scope->nominated.push_back(members(specifiers(in).type, base));
    if (!record.scope->nominated.back()->record->fields.empty())
      refuse(base, "OpenCL cannot take a base class that has data");
  }
  record.is_opened = true;
  try {
    declare_all({in.bracket("{"), record.scope});
  } catch (...) {
    record.is_opened = false;
    record.fields.clear();
    record.constructors.clear();
    record.scope->nominated.clear();
    throw;
  }
  return record.scope;
}

/// The size and the alignment.
std::pair<std::int64_t, std::int64_t> Translator::layout(const Type* type, const Token& where) {
  if (type->is(Kind::array)) {
    auto [size, alignment] = layout(type->element, where);
    if (__builtin_mul_overflow(size, type->count, &size) || size > INT32_MAX)
      refuse(where, "this array has more than 2^31 bytes");
    return {size, alignment};
  }
  if (!type->is(Kind::record)) return {type->size_bytes, type->size_bytes};
  Record& record = *members(type, where)->record;
  if (record.size_bytes > 0) return {record.size_bytes, record.alignment_bytes};
  const Nested nested(*this, where);
  const auto round_up = [](std::int64_t size, std::int64_t step) { return (size + step - 1) / step * step; };
  std::int64_t end = 0;
  for (const Field& field : record.fields) {
    const auto [size, natural] = layout(field.type, where);
    const std::int64_t alignment = std::max({natural, field.alignment_bytes, std::int64_t{1}});
    record.alignment_bytes = std::max(record.alignment_bytes, alignment);
    const Type* element = field.type;
    while (element->is(Kind::array)) element = element->element;
    if (end == 0 && element->record != nullptr &&
        std::ranges::contains(record.scope->nominated, element->record->scope))
      refuse(where, fmt::format("OpenCL cannot take '{}', whose first member has the type of its base", type->name));
    record.has_assignment |= element->record != nullptr && element->record->has_assignment;
    end = record.is_union ? std::max(end, size) : round_up(end, alignment) + size;
  }
  if (end > INT32_MAX) refuse(where, fmt::format("'{}' has more than 2^31 bytes", type->name));
  record.size_bytes = round_up(std::max<std::int64_t>(end, 1), record.alignment_bytes);
  const std::string mark = output_.add(record.name->text, record.name);
  record.spelling = (record.is_union ? "union " : "struct ") + mark;
  std::string text = record.fields.empty() ? "char nothing; " : "";
  for (const Field& field : record.fields) {
    text += spell(field.type, unique_name(field.name, &field - record.fields.data()), field.places, where);
    text += field.alignment_bytes > 0 ? fmt::format(" __attribute__((aligned({}))); ", field.alignment_bytes) : "; ";
  }
  output_.define(
      mark, fmt::format("{} {{ {}}} __attribute__((aligned({})));", record.spelling, text, record.alignment_bytes));
  return {record.size_bytes, record.alignment_bytes};
}

/// Declares `inner`.
std::string Translator::spell(const Type* type, const std::string& inner, Places places, const Token& where) {
  if (!type->is(Kind::reference)) return spell_object(type, inner, "", places.to, where);
  return spell_object(type->element, "(*" + inner + ")", Output::mark_of(places.at) + " ", places.to, where);
}

/// `space` is the object's own, as text.
std::string Translator::spell_object(const Type* type, std::string inner, std::string space, Space to,
                                     const Token& where) {
  if (type->is(Kind::array))
    return spell_object(type->element, fmt::format("{}[{}]", inner, type->count), std::move(space), to, where);
  if ((type->qualifiers & Type::changing) != 0) space += "volatile ";
  if (type->is_pointer()) {
    const Type* element = type->is(Kind::null) ? types_.named("void") : type->element;
    inner = fmt::format("*{}{}{}", space, (type->qualifiers & Type::restricted) != 0 ? "restrict " : "", inner);
    return spell_object(element, element->is(Kind::array) ? "(" + inner + ")" : inner, Output::mark_of(to) + " ",
                        in_global, where);
  }
  std::string name = type->name;
  if (type->is(Kind::unknown)) refuse(where, fmt::format("OpenCL cannot take '{}' here", name));
  if (type->is(Kind::record)) name = (layout(type, where), type->record->spelling);
  if (name == "double") name = double_;
  if (type->is_integral()) {
    const std::int64_t size = type->size_bytes;
    name = fmt::format("{}{}", type->is_signed ? "" : "u",
                       size == 1   ? "char"
                       : size == 2 ? "short"
                       : size == 4 ? "int"
                                   : "long");
  }
  if (type->is_number() && (inner.starts_with("*") || inner.starts_with("(*"))) name.insert(0, Output::pointee_mark());
  return fmt::format("{}{}{}{}", space, name, inner.empty() ? "" : " ", inner);
}

Expression Translator::field_of(const Expression& object, const Field& field, const Token& where) {
  layout(object.type, where);
  // In C, the array of a struct that is only a value has no address space.
  if (!object.is_object && field.type->is(Kind::array)) {
    const Type* reference = types_.reference(object.type, true);
    return field_of(this->object(pass(object, reference, where).text, reference, {}), field, where);
  }
  const std::string text =
      fmt::format("{}{}{}", object.address.empty() ? object.text : object.address, object.address.empty() ? "." : "->",
                  unique_name(field.name, &field - object.type->record->fields.data()));
  if (field.type->is(Kind::reference)) return this->object(text, field.type, field.places);
  return {.text = text,
          .type = types_.qualified(field.type, object.type->qualifiers),
          .places = {object.places.at, field.places.to},
          .is_object = object.is_object,
          .declared = field.type,
          .stands_in = object.stands_in};
}

/// The steps from a class up to that base, which has no data. 0 if it is none.
int Translator::distance_to_base(const Type* type, const Type* base) {
  if (type == nullptr || !type->is(Kind::record) || !base->is(Kind::record) || type->plain == base->plain) return 0;
  for (const Scope* parent : members(type, *type->record->name)->nominated) {
    if (parent->record == base->record) return 1;
    if (const int further = distance_to_base(parent->record->type, base); further > 0) return further + 1;
  }
  return 0;
}

/// An array's elements, or a class's fields.
Translator::Arguments Translator::parts_of(const Expression& object, const Token& where) {
  Arguments parts;
  if (object.type->is(Kind::array)) {
    for (std::int64_t at = 0; at < object.type->count; ++at)
      parts.push_back({fmt::format("{}[{}]", object.text, at), object.type->element, object.places, true});
  } else {
    for (const Field& field : members(object.type, where)->record->fields)
      parts.push_back(field_of(object, field, where));
  }
  return parts;
}

/// What initialises a copy, which for an array is a list.
Expression Translator::copy_of(const Expression& object, const Token& where) {
  if (!object.type->is(Kind::array)) return object;
  Expression list{.items = parts_of(object, where)};
  for (Expression& item : list.items) item = copy_of(item, where);
  return list;
}

Expression Translator::member(const Expression& object, const Entity& found, const Token& name) {
  if (found.is(Entity::Kind::value)) return found.value;
  if (!found.is(Entity::Kind::field) || found.type != object.type->plain)
    refuse(name, fmt::format("{} has no member '{}' in OpenCL kernels", describe(object.type), name.text));
  return field_of(object, *std::ranges::find(found.type->record->fields, name.text, &Field::name), name);
}

/// A closure has a field for each variable of the function that its body names.
Expression Translator::lambda(Cursor& in) {
  const Token& first = *in.at;
  const Span captures = in.bracket("[");
  for (const Span capture : split(captures, ",")) {
    if (capture.size() > 1 &&
        std::ranges::any_of(capture, [](const Token& one) { return one.is_any({"=", "(", "{", "*"}); }))
      refuse(first, "OpenCL cannot take a capture with an initialiser, or of *this");
  }
  Record& record = new_record(first, in.scope);
  record.is_opened = record.is_closure = true;
  Function& function = functions_.emplace_back(Head{record.scope}, &first);
  function.owner = &record;
  function.is_const = true;
  if (in.is("(")) function.parameters = in.bracket("(");
  while (in.is_any({"mutable", "noexcept", "constexpr"})) function.is_const &= in.next() != "mutable";
  function.result = composed_.emplace_back(compose(first, "auto"));
  if (in.accept("->")) {
    const Token* type = in.at;
    while (!in.done() && !in.is("{")) in.pass();
    function.result = {type, in.at};
  }
  function.body = in.bracket("{");
  record.scope->names["operator()"] = {.kind = Entity::Kind::functions, .functions = {&function}};

  std::set<std::string> names{"this"};
  for (const Token& word : *function.body) {
    if (word.is_word()) names.insert(word.text);
  }
  Expression values;
  for (const std::string& name : names) {
    const Scope* scope = in.scope;
    while (scope != nullptr && !scope->names.contains(name)) scope = scope->parent;
    if (scope == nullptr || scope->kind != Scope::Kind::block) continue;
    const auto listed = std::ranges::find(captures, name, &Token::text);
    const bool by_reference =
        name != "this" && (listed != captures.end() ? listed != captures.begin() && listed[-1] == "&"
                                                    : captures.empty() || captures[0] != "=");
    const auto capture = [&](const Expression& value) {
      // What is static is not copied.
      const bool is_referred = by_reference || (value.type->is(Kind::array) &&
                                                (value.places.at == in_constant || value.places.at == in_local));
      record.fields.push_back({name, is_referred ? types_.reference(value.type) : value.type, value.places});
      values.items.push_back(is_referred ? value : copy_of(value, first));
    };
    const Entity& found = scope->names.at(name);
    if (found.is(Entity::Kind::pack) && !found.parts.empty() && found.parts[0].value.is_object) {
      record.scope->names[name] = {.kind = Entity::Kind::pack};
      for (const Entity& part : found.parts) capture(part.value);
    } else if (found.value.constant) {
      record.scope->names[name] = Entity::of(literal(*found.value.constant, found.value.type));
    } else if (found.is(Entity::Kind::value)) {
      capture(found.value);
    }
  }
  return convert(std::move(values), record.type, first);
}

}  // namespace rill::detail::clc
