#include "clc/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace rill::detail::clc {

syntax::Scalar Type::promoted() const {
  using syntax::Scalar;
  if (is(Kind::real)) return size_bytes == 4 ? Scalar::f32 : Scalar::f64;
  if (size_bytes == 8) return is_signed ? Scalar::i64 : Scalar::u64;
  return size_bytes == 4 && !is_signed ? Scalar::u32 : Scalar::i32;
}

Types::Types() {
  using enum Type::Kind;
  const auto define = [&](Type type) { builtin_.emplace(type.name, add(type)); };
  for (const auto& [name, size_bytes] :
       {std::pair("char", 1), {"short", 2}, {"int", 4}, {"long", 8}, {"long long", 8}}) {
    define({integer, name, size_bytes, true});
    define({integer, std::string("unsigned ") + name, size_bytes, false});
  }
  for (const Type& type :
       {Type{nothing, "void", 1}, Type{boolean, "bool", 1}, Type{integer, "signed char", 1, true},
        Type{real, "float", 4, true}, Type{real, "double", 8, true}, Type{null, "nullptr_t", 8}, Type{unknown, "auto"}})
    define(type);
}

const Type* Types::of(syntax::Scalar scalar) const {
  constexpr std::array names{"int", "unsigned int", "long", "unsigned long", "float", "double"};
  return named(names[static_cast<std::size_t>(scalar)]);
}

const Type* Types::common(const Type* a, const Type* b) const {
  const Type* type = of(std::max(a->promoted(), b->promoted()));
  const bool is_longer = type->is_integral() && (a->name.ends_with("long long") || b->name.ends_with("long long"));
  return is_longer ? named(type->name + " long") : type;
}

const Type* Types::add(Type type) {
  Type& added = all_.emplace_back(std::move(type));
  if (added.qualifiers == 0) added.plain = &added;
  return &added;
}

const Type* Types::derived(Type::Kind kind, const Type* element, std::int64_t count) {
  const Type*& known = derived_[{kind, element, count}];
  if (known == nullptr) known = add({.kind = kind, .size_bytes = 8, .element = element, .count = count});
  return known;
}

const Type* Types::qualified(const Type* type, unsigned qualifiers) {
  if (type->is(Type::Kind::array)) return array(qualified(type->element, qualifiers), type->count);
  qualifiers |= type->qualifiers;
  if (qualifiers == type->qualifiers || type->is(Type::Kind::reference)) return type;
  const Type*& known = qualified_[{type->plain, qualifiers}];
  if (known == nullptr) {
    Type copy = *type;
    copy.qualifiers = qualifiers;
    known = add(std::move(copy));
  }
  return known;
}

const Type* Types::reference(const Type* element, bool is_rvalue) {
  if (is_rvalue && element->is(Type::Kind::reference)) return element;
  return derived(Type::Kind::reference, element->unreferenced(), is_rvalue ? 1 : 0);
}

const Type* Types::decayed(const Type* type) {
  type = type->unreferenced();
  return type->is(Type::Kind::array) ? pointer(type->element) : type->plain;
}

const Type* Types::filled(const Type* pattern, const Type* type) {
  if (pattern->element != nullptr) type = derived(pattern->kind, filled(pattern->element, type), pattern->count);
  return qualified(type, pattern->qualifiers);
}

std::string describe(const Type* type) {
  using enum Type::Kind;
  if (type == nullptr) return "a braced list";
  if (type->is(array)) return fmt::format("{}[{}]", describe(type->element), type->count);
  if (type->element != nullptr) return describe(type->element) + (type->is(pointer) ? "*" : "&");
  return (type->is_const() ? "const " : "") + type->name;
}

}  // namespace rill::detail::clc
