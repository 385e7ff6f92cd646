// Constants, addresses and conversions.

#include <algorithm>
#include <cmath>

#include "clc/translator.hpp"

namespace rill::detail::clc {
namespace {

bool is_in_prelude(const Token& token) {
  return token.file == nullptr || token.file->starts_with("rill/") || *token.file == "rill-prelude";
}

/// Whether C++ turns a pointer to the one into a pointer to the other with no cast.
bool serves_as(const Type* given, const Type* wanted) {
  if (given->is_const() && !wanted->is_const()) return false;
  if (wanted->is(Type::Kind::nothing)) return true;
  for (; given->element != nullptr && given->kind == wanted->kind && given->count == wanted->count;
       given = given->element)
    wanted = wanted->element;
  return given->plain == wanted->plain || (given->is(Type::Kind::record) && !given->record->scope->nominated.empty());
}

}  // namespace

Expression Translator::literal(Value value, const Type* type) {
  type = type->plain;
  if (type->is(Kind::boolean)) value = {Scalar::i32, value.is_true() ? 1 : 0};
  value = value.as(type->promoted());
  if (type->is(Kind::integer) && type->size_bytes < 4) {
    const int spare = 64 - 8 * static_cast<int>(type->size_bytes);
    const auto high = static_cast<std::uint64_t>(value.integer) << spare;
    value.integer =
        type->is_signed ? static_cast<std::int64_t>(high) >> spare : static_cast<std::int64_t>(high >> spare);
  }
  std::string text;
  if (!is_real(value.type)) {
    constexpr std::array suffixes{"", "U", "L", "UL"};
    const char* suffix = suffixes[static_cast<std::size_t>(value.type)];
    // The least integer has no literal.
    text = value.integer < 0 && type->is_signed
               ? fmt::format("({}{} - 1)", value.integer + 1, suffix)
               : fmt::format("{}{}", static_cast<std::uint64_t>(value.integer), suffix);
  } else {
    text = std::isinf(value.real)   ? (value.real < 0 ? "-INFINITY" : "INFINITY")
           : std::isnan(value.real) ? "NAN"
                                    : fmt::format("{:a}{}", value.real, type->size_bytes == 4 ? "f" : "");
    text = fmt::format("({}{})", type->size_bytes == 4 ? "" : "(" + double_ + ")", text);
  }
  return {.text = std::move(text), .type = type, .constant = value, .is_fixed = true};
}

/// What a name of that declared type stands for.
Expression Translator::object(const std::string& name, const Type* type, Places places) {
  if (!type->is(Kind::reference)) return {name, type, places, true};
  return {.text = "(*" + name + ")",
          .type = type->element,
          .places = places,
          .is_object = true,
          .address = name,
          .declared = type};
}

Expression Translator::pointee(const Expression& pointer, const Token& where) {
  const Expression value = decay(pointer, where);
  if (!value.type->is(Kind::pointer)) refuse(where, fmt::format("{} is no pointer", describe(value.type)));
  return object(value.text, types_.reference(value.type->element), {value.places.to});
}

Expression Translator::address_of(const Expression& object, const Token& where) {
  if (!object.is_object) refuse(where, "this has no address");
  if (object.type->is_pointer()) output_.join(object.places.to, in_global, where);
  return {object.address.empty() ? "(&" + object.text + ")" : object.address,
          types_.pointer(object.type),
          {in_private, object.places.at}};
}

Expression Translator::typed(Expression value, const Token& where) {
  if (value.type == nullptr) refuse(where, "OpenCL cannot take a braced list here");
  return value;
}

Expression Translator::decay(Expression value, const Token& where) {
  value = typed(std::move(value), where);
  if (value.constant) return literal(*value.constant, value.type);
  if (value.type->is(Kind::array)) {
    if (value.type->element->is_pointer()) output_.join(value.places.to, in_global, where);
    value.places.to = value.places.at;
  }
  return {.text = std::move(value.text),
          .type = types_.decayed(value.type),
          .places = {in_private, value.places.to},
          .is_fixed = value.is_fixed && !value.is_object};
}

/// Gives a value of that type, which is no reference.
Expression Translator::convert(Expression value, const Type* type, const Token& where) {
  type = type->plain;
  if (value.type == nullptr && type->is(Kind::record) && !members(type, where)->record->constructors.empty())
    return construct(type, std::move(value.items), where);
  if (value.type == nullptr) {
    const Places places{in_private, output_.new_space()};
    Expression result = initialiser(std::move(value), type, places, where);
    if (result.text.starts_with('{'))
      result.text = fmt::format("(({}){})", spell(type, "", places, where), result.text);
    return result;
  }
  if (type->is(Kind::array)) refuse(where, "OpenCL cannot copy an array; put it in a struct");
  if (distance_to_base(value.type, type) > 0)
    return {fmt::format("((void)({}), ({}){{0}})", value.text, spell(type, "", {}, where)), type};
  if (type->is(Kind::record) && value.type->plain != type) {
    const auto chosen = best({.functions = members(type, where)->record->constructors}, nullptr, {value}, false);
    if (chosen) return call(*chosen, nullptr, {value}, where);
    refuse(where, fmt::format("OpenCL cannot turn {} into {}", describe(value.type), describe(type)));
  }
  value = decay(std::move(value), where);
  if (value.type == type) return value;
  if (type->is(Kind::nothing)) return {"((void)(" + value.text + "))", type};
  if (value.constant && type->is_number()) return literal(*value.constant, type);
  const bool is_scalar = value.type->is_number() || value.type->is_pointer();
  if (type->is(Kind::boolean) && is_scalar) return {"((" + value.text + ") != 0)", type};
  if (type->is_pointer() && (value.type->is(Kind::null) || (value.constant && !value.constant->is_true())))
    value = {"0", type, {in_private, output_.new_space()}};
  if (!is_scalar || type->is_pointer() != value.type->is_pointer() ||
      (type->is(Kind::pointer) && !serves_as(value.type->element, type->element)))
    refuse(where, fmt::format("OpenCL cannot turn {} into {}", describe(value.type), describe(type)));
  return {fmt::format("(({})({}))", spell(type, "", value.places, where), value.text), type, value.places};
}

Expression Translator::cast(Expression value, const Type* type, const Token& where) {
  if (type->element != nullptr && value.type != nullptr && !is_in_prelude(where)) {
    const Type* source = type->is(Kind::reference) ? value.type : value.type->element;
    if (source != nullptr && source->plain != type->element->plain) output_.allow_aliases();
  }
  if (type->is(Kind::reference)) {
    const bool converts = value.type == nullptr || ((type->count == 1 || type->element->is_const()) &&
                                                    where != "reinterpret_cast" && cost(value, type, true) < no_match);
    const Expression reference = pass(value, converts ? type : types_.reference(value.type), where);
    value = object(fmt::format("(({})({}))", spell(type, "", reference.places, where), reference.text), type,
                   reference.places);
    value.is_moved = type->count == 1;
    return value;
  }
  if (value.type == nullptr) return enclosed(convert(std::move(value), type, where));
  if (type->is(Kind::record)) return construct(type, {std::move(value)}, where);
  value = decay(std::move(value), where);
  if (type->is(Kind::pointer) && value.type->is(Kind::integer)) {
    const Places places{in_private, output_.new_space()};
    return {fmt::format("(({})(ulong)({}))", spell(type->plain, "", places, where), value.text), type->plain, places};
  }
  if (type->is(Kind::pointer) && value.type->is(Kind::pointer))
    return {fmt::format("(({})({}))", spell(type->plain, "", value.places, where), value.text), type->plain,
            value.places};
  if (type->is(Kind::integer) && value.type->is(Kind::pointer))
    value = {"((ulong)(" + value.text + "))", types_.of(Scalar::u64)};
  return enclosed(convert(std::move(value), type, where));
}

Expression Translator::reinterpret_bits(const Expression& value, const Type* type, const Token& where) {
  const Expression from = decay(value, where);
  type = type->plain;
  if (layout(from.type, where).first != layout(type, where).first)
    refuse(where, "the types of a bit cast differ in size");
  if (from.type->is_pointer()) output_.join(from.places.to, in_global, where);
  std::string& name = bit_casts_[{from.type, type}];
  if (name.empty()) {
    name = output_.add("bit_cast", &where);
    const std::string parameter = spell(from.type, "from", {}, where);
    output_.define(name, fmt::format("static inline __attribute__((always_inline)) {} {{ union {{ {}; {}; }} both; "
                                     "both.from = from; return both.to; }}",
                                     spell(type, name + "(" + parameter + ")", {}, where), parameter,
                                     spell(type, "to", {}, where)));
  }
  return {fmt::format("{}({})", name, from.text), type};
}

/// What C takes for a parameter or variable of that type. For a reference that is an address, and keeps the type.
Expression Translator::pass(Expression value, const Type* type, const Token& where) {
  if (!type->is(Kind::reference)) return convert(std::move(value), type, where);
  const Type* element = type->element;
  const auto is_same = [&](const Type* given) {
    constexpr unsigned all = Type::constant | Type::changing | Type::restricted;
    return given != nullptr && types_.qualified(given, all) == types_.qualified(element, all);
  };
  if (distance_to_base(value.type, element) > 0) {
    value = pass(value, types_.reference(value.type, !value.is_object), where);
    return {fmt::format("(({})({}))", spell(type, "", value.places, where), value.text), type, value.places};
  }
  const bool is_writable = type->count == 0 && !element->is_const();
  if (is_writable && (!is_same(value.type) || value.type->is_const()))
    refuse(where, fmt::format("{} cannot refer to {}", describe(type), describe(value.type)));
  if (value.is_object && is_same(value.type))
    return {value.address.empty() ? "(&" + value.text + ")" : value.address, type, value.places};
  if (element->is(Kind::array) && is_same(value.type)) return {"(&" + value.text + ")", type, value.places};
  value = convert(std::move(value), element, where);
  if (element->is(Kind::array)) return {"(&" + value.text + ")", type, {in_private, value.places.to}};
  const std::string name = temporary(element->plain, value.places, where);
  return {fmt::format("({0} = {1}, &{0})", name, value.text), type, {in_private, value.places.to}};
}

/// Declares a variable at the start of the function, and returns its name.
std::string Translator::temporary(const Type* type, Places places, const Token& where) {
  std::string name = new_name("temporary");
  current_->temporaries += fmt::format("\n{};", spell(type, name, places, where));
  return name;
}

}  // namespace rill::detail::clc
