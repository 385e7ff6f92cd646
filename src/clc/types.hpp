#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <tuple>

#include "syntax/number.hpp"

namespace rill::detail::clc {

struct Record;

/// Equal types have one address. A type says nothing of address spaces.
struct Type {
  enum class Kind : std::uint8_t { nothing, boolean, integer, real, null, pointer, reference, array, record, unknown };
  static constexpr unsigned constant = 1, changing = 2, restricted = 4;

  Kind kind = Kind::nothing;
  std::string name{};  ///< As C++ spells it. An unknown type or extent has that of the parameter that is being deduced.
  std::int64_t size_bytes = 0;  ///< Of a number.
  bool is_signed = false;
  Record* record = nullptr;  ///< Of an enum too.
  const Type* element = nullptr;
  std::int64_t count = 0;  ///< An array's extent, or 0 if it has none yet. 1 for `&&`, and for an unknown pack.
  unsigned qualifiers = 0;
  const Type* plain = nullptr;

  bool is(Kind wanted) const { return kind == wanted; }
  bool is_const() const { return is(Kind::array) ? element->is_const() : (qualifiers & constant) != 0; }
  bool is_integral() const { return is(Kind::boolean) || is(Kind::integer); }
  bool is_number() const { return is_integral() || is(Kind::real); }
  bool is_pointer() const { return is(Kind::pointer) || is(Kind::null); }
  bool is_pack() const { return is(Kind::unknown) && count == 1; }
  const Type* unreferenced() const { return is(Kind::reference) ? element : this; }
  /// A number's type after the integer promotions.
  syntax::Scalar promoted() const;
};

class Types {
 public:
  Types();
  Types(const Types&) = delete;
  Types& operator=(const Types&) = delete;

  /// One of the language's own, such as "unsigned long".
  const Type* named(const std::string& name) const { return builtin_.at(name); }
  const Type* of(syntax::Scalar scalar) const;
  /// What C++'s usual conversions make of two numbers.
  const Type* common(const Type* a, const Type* b) const;
  /// A type that is unlike any other.
  const Type* add(Type type);
  const Type* qualified(const Type* type, unsigned qualifiers);
  const Type* pointer(const Type* element) { return derived(Type::Kind::pointer, element, 0); }
  const Type* reference(const Type* element, bool is_rvalue = false);
  const Type* array(const Type* element, std::int64_t count) { return derived(Type::Kind::array, element, count); }
  /// What passing it by value gives.
  const Type* decayed(const Type* type);
  /// The pattern, with `type` for the unknown one in it.
  const Type* filled(const Type* pattern, const Type* type);

 private:
  const Type* derived(Type::Kind kind, const Type* element, std::int64_t count);

  std::deque<Type> all_;
  std::map<std::string, const Type*> builtin_;
  std::map<std::tuple<Type::Kind, const Type*, std::int64_t>, const Type*> derived_;
  std::map<std::pair<const Type*, unsigned>, const Type*> qualified_;
};

/// For messages.
std::string describe(const Type* type);

}  // namespace rill::detail::clc
