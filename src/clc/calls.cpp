// A function is written once for each set of template arguments and address spaces that it is called with.

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <rill/detail/native_type.hpp>
#include <rill/error.hpp>

#include "clc/translator.hpp"

namespace rill::detail::clc {
namespace {

void add_item(std::string& list, std::string_view item) {
  if (!list.empty()) list += ", ";
  list += item;
}

bool holds_pointers(const Type* type) {
  while (type->is(Type::Kind::array) || type->is(Type::Kind::reference)) type = type->element;
  return type->is_pointer();
}

}  // namespace

Expression Translator::call_named(Entity functions, const Token& name, const Expression* object, Arguments arguments) {
  mismatch_.clear();
  const std::optional<Match> chosen = best(functions, object, arguments);
  if (chosen) return call(*chosen, object, std::move(arguments), name);
  if (functions.functions.empty()) refuse(name, fmt::format("'{}' is not declared for OpenCL kernels", name.text));
  const auto types =
      arguments | std::views::transform([](const Expression& argument) { return describe(argument.type); });
  refuse(name, fmt::format("no '{}' for OpenCL kernels takes ({}){}", name.text, fmt::join(types, ", "),
                           mismatch_.empty() ? "" : "\n" + mismatch_));
}

/// Null if no class or enum among the operands has that operator.
std::optional<Expression> Translator::call_operator(const Token& where, const std::string& sign, Arguments operands,
                                                    Scope* scope) {
  if (std::ranges::none_of(operands,
                           [](const Expression& one) { return one.type != nullptr && one.type->record != nullptr; }))
    return std::nullopt;
  const std::string name = "operator" + sign;
  while (scope->kind != Scope::Kind::space) scope = scope->parent;
  Entity functions = find(scope, name, nullptr);
  add_associated(functions, where, name, operands);
  if (operands[0].type != nullptr && operands[0].type->is(Kind::record))
    functions.functions.append_range(find_in(members(operands[0].type, where), name, &where).functions);
  const bool has_class = std::ranges::any_of(
      operands, [](const Expression& one) { return one.type != nullptr && one.type->is(Kind::record); });
  const std::optional<Match> chosen = best(functions, nullptr, operands, has_class, true);
  if (!chosen) return std::nullopt;
  if (chosen->function->owner == nullptr) return call(*chosen, nullptr, std::move(operands), where);
  return call(*chosen, operands.data(), {operands.begin() + 1, operands.end()}, where);
}

Expression Translator::call(const Match& chosen, const Expression* object, Arguments arguments, const Token& where) {
  const Function& function = *chosen.function;
  for (std::size_t at = 0; at < chosen.parameters.size(); ++at) {
    if (at == arguments.size()) arguments.push_back(whole_expression({chosen.parameters[at].fallback, chosen.scope}));
  }
  if (auto value = evaluate(chosen, arguments)) return std::move(*value);
  for (std::size_t at = 0; at < chosen.parameters.size(); ++at)
    arguments[at] = pass(std::move(arguments[at]), chosen.parameters[at].type, where);
  if (function.is_builtin) return call_builtin(chosen, arguments, where);
  if (!function.body) refuse(where, fmt::format("'{}' has no definition that OpenCL can take", function.name->text));
  if (function.owner != nullptr && !function.is_constructor)
    arguments.insert(arguments.begin(), pass(*object, types_.reference(object->type), where));

  std::vector<Places> places;
  std::string list;
  for (const Expression& argument : arguments) {
    places.push_back({argument.type->is(Kind::reference) ? argument.places.at : in_private,
                      holds_pointers(argument.type) ? argument.places.to : in_global});
    add_item(list, argument.text);
  }
  const Instance& instance = instantiate(chosen, places, where);
  for (const Instance::Shared& shared : instance.shared) {
    add_item(list, shared.name);
    if (!std::ranges::contains(current_->shared, shared.name, &Instance::Shared::name))
      current_->shared.push_back(shared);
  }
  Expression result = this->object(fmt::format("{}({})", instance.name, list), instance.result, instance.places);
  result.is_object = instance.result->is(Kind::reference);
  return result;
}

/// OpenCL C has one name for each function, whatever its types.
Expression Translator::call_builtin(const Match& chosen, const Arguments& arguments, const Token& where) {
  std::string name = chosen.function->name->text;
  if (name.ends_with('f') && chosen.result->name == "float") name.pop_back();
  if (name == "nearbyint") name = "rint";
  if (name.starts_with("atom_")) name = output_.add(name, nullptr, Output::Need::wide_atomics);
  std::string list;
  for (const Expression& argument : arguments) add_item(list, decay(argument, where).text);
  // A long has 64 bits.
  for (std::size_t at = 0; name == "printf" && (at = list.find('%', at)) < list.find("\","); ++at) {
    at = list.find_first_not_of("-+ #.0123456789", at + 1);
    if (list.compare(at, 2, "ll") == 0) list.erase(at, 1);
    if (list[at] == 'z') list[at] = 'l';
  }
  return {fmt::format("(({}){}({}))", spell(chosen.result, "", {}, where), name, list), chosen.result};
}

/// The value of a constexpr function that only returns an expression of constants.
std::optional<Expression> Translator::evaluate(const Match& chosen, const Arguments& arguments) {
  const Function& function = *chosen.function;
  if (!function.is_constexpr || function.owner != nullptr || !function.body || function.body->empty() ||
      function.body->front() != "return" || find_outside(*function.body, ";") + 1 != function.body->size() ||
      std::ranges::contains(evaluating_, &function))
    return std::nullopt;
  Scope* scope = new_scope(chosen.scope);
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const Parameter& parameter = chosen.parameters[at];
    if (!arguments[at].constant || parameter.is_in_pack || !parameter.type->unreferenced()->is_number())
      return std::nullopt;
    if (parameter.name != nullptr)
      bind(scope, *parameter.name, Entity::of(literal(*arguments[at].constant, parameter.type->unreferenced())));
  }
  if (!chosen.result->unreferenced()->is_number() && !chosen.result->is(Kind::unknown)) return std::nullopt;
  Instance unused;
  const Writing writing(*this, unused);
  evaluating_.push_back(&function);
  std::optional<Expression> result;
  try {
    result = whole_expression({function.body->subspan(1, function.body->size() - 2), scope});
  } catch (const CompileError&) {
    result.reset();  // As when it assigns to a parameter. If the cause lasts, the call meets it.
  }
  evaluating_.pop_back();
  if (!result || !result->constant) return std::nullopt;
  return literal(*result->constant, chosen.result->is(Kind::unknown) ? result->type : chosen.result->unreferenced());
}

const Instance& Translator::instantiate(const Match& chosen, const std::vector<Places>& places, const Token& where) {
  const Function& function = *chosen.function;
  std::string key = fmt::format("{} {}", fmt::ptr(&function), chosen.key);
  for (const Parameter& parameter : chosen.parameters) key += fmt::format(" {}", fmt::ptr(parameter.type));
  for (const Places& one : places) key += fmt::format(" {} {}", output_.settled(one.at), output_.settled(one.to));
  const auto [known, is_new] = instances_.try_emplace(key);
  Instance& instance = known->second;
  if (!is_new && !instance.is_done)
    refuse(where, fmt::format("OpenCL has no recursion, and '{}' calls itself", function.name->text));
  if (!is_new) return instance;
  instance = {.name = output_.add(function.name->text, function.name),
              .result = chosen.result,
              .places = {output_.new_space(), output_.new_space()},
              .is_constructor = function.is_constructor};
  try {
    const Nested nested(*this, where);
    const Writing writing(*this, instance);
    Scope* scope = new_scope(chosen.scope);
    std::string list;
    std::string body = bind_parameters(chosen, places, scope, list);
    body += block({*function.body, scope});
    if (function.is_constructor) body += "\nreturn self;";
    if (instance.result->is(Kind::unknown)) instance.result = types_.named("void");
    if (!instance.result->is(Kind::reference)) instance.places.at = in_private;
    for (const Instance::Shared& shared : instance.shared)
      add_item(list, spell(types_.reference(shared.type), shared.name, {in_local, shared.to}, where));
    const std::string head = fmt::format("{}({})", instance.name, list.empty() ? "void" : list);
    output_.define(instance.name, fmt::format("static inline __attribute__((always_inline)) {} {{{}{}\n}}",
                                              spell(instance.result->plain, head, instance.places, where),
                                              instance.temporaries, body));
  } catch (...) {
    instances_.erase(known);
    throw;
  }
  instance.is_done = true;
  return instance;
}

/// Declares them in the scope and in `list`, and returns what the body starts with.
std::string Translator::bind_parameters(const Match& chosen, std::span<const Places> places, Scope* scope,
                                        std::string& list) {
  const Function& function = *chosen.function;
  const Token& where = *function.name;
  std::string start;
  if (const Record* owner = function.owner) {
    const Type* type = types_.qualified(owner->type, function.is_const && !owner->is_closure ? Type::constant : 0);
    if (!function.is_constructor) type = types_.reference(type);
    const Expression self = object("self", type, function.is_constructor ? Places() : places[0]);
    if (function.is_constructor) start = fmt::format("\n{};", spell(type, "self", {}, where));
    if (!function.is_constructor) list = spell(type, "self", std::exchange(places, places.subspan(1))[0], where);
    if (!owner->is_closure) scope->names["this"] = Entity::of(address_of(self, where));
    for (const Field& field : owner->fields) {
      if (owner->is_closure) scope->names[field.name] = Entity::of(field_of(self, field, where));
    }
  }
  if (chosen.empty_pack != nullptr) bind(scope, *chosen.empty_pack, {.kind = Entity::Kind::pack});
  std::set<const Token*> packs;
  for (const auto& [parameter, place] : std::views::zip(chosen.parameters, places)) {
    const std::string name = new_name(parameter.name != nullptr ? parameter.name->text : "unused");
    add_item(list, spell(parameter.type, name, place, where));
    if (parameter.name == nullptr) continue;
    Entity value = Entity::of(object(name, parameter.type, place));
    if (parameter.is_in_pack && packs.insert(parameter.name).second)
      bind(scope, *parameter.name, {.kind = Entity::Kind::pack});
    parameter.is_in_pack ? scope->names[parameter.name->text].parts.push_back(value)
                         : bind(scope, *parameter.name, value);
  }
  return function.is_constructor ? start + initialise_members(function, scope) : start;
}

std::string Translator::initialise_members(const Function& constructor, Scope* scope) {
  const Record& record = *constructor.owner;
  const Token& where = *constructor.name;
  std::map<std::string, Span> listed;
  for (const Span item : split(constructor.initialisers, ",")) {
    if (!std::ranges::contains(record.fields, item[0].text, &Field::name))
      refuse(item[0], "for OpenCL, a constructor initialises only members");
    listed[item[0].text] = item.subspan(1);
  }
  std::string text;
  for (const Field& field : record.fields) {
    const Type* type = field.type;
    const auto given = listed.find(field.name);
    Scope* names = new_scope(record.scope);
    names->names["this"] = scope->names["this"];
    const Cursor in = given != listed.end() ? Cursor(given->second, scope) : Cursor(field.initialiser, names);
    std::optional<Expression> value = in.done() ? default_value(type, where) : initial_value(in, type);
    if (!value) continue;
    const std::string name = "self." + unique_name(field.name, &field - record.fields.data());
    const std::string initial = initialiser(std::move(*value), type, field.places, where).text;
    if (!type->is(Kind::array) && !initial.starts_with('{')) {
      text += fmt::format("\n{} = {};", name, initial);
      continue;
    }
    // C assigns no arrays, but it does assign a struct that has one.
    const std::string box = fmt::format("struct {}", new_name("box"));
    text += fmt::format("\n{0} {{ {1}; }}; *({0}*)&{2} = ({0}){{{3}}};", box, spell(type, "all", field.places, where),
                        name, initial);
  }
  return text;
}

Translated::Kernel Translator::kernel(const std::string& name, Features features) {
  namespace code = rill_native;
  const Entity found = find(global_, name, nullptr);
  if (found.functions.empty()) throw CompileError(fmt::format("there is no kernel '{}'", name));
  const Function& function = *found.functions.front();
  const Token& where = *function.name;
  const auto code_of = [&](const Type* type) -> std::uint64_t {
    if (type->is(Kind::nothing)) return code::nothing;
    const std::uint64_t kind = type->is(Kind::boolean) ? code::boolean
                               : type->is(Kind::integer)
                                   ? (type->is_signed ? code::signed_integer : code::unsigned_integer)
                               : type->is(Kind::real) ? code::real
                               : type->is_pointer()   ? code::address
                                                      : code::record;
    return kind | layout(type, where).first;
  };

  Instance entry{.name = output_.add(name, &where)};
  const Writing writing(*this, entry);
  Translated::Kernel result;
  Arguments arguments;
  std::string list;
  for (const Parameter& parameter : parameters_of(function, global_)) {
    const Type* type = parameter.type->unreferenced()->plain;
    const std::string variable = new_name("argument");
    if (type->is(Kind::pointer)) {
      const bool is_restricted = (parameter.type->qualifiers & Type::restricted) != 0;
      add_item(list, fmt::format("__global char* {0}{1}, long {1}_offset", is_restricted ? "restrict " : "", variable));
      arguments.push_back({fmt::format("(({0})({1} + {1}_offset))", spell(type, "", {}, where), variable), type});
      result.signature.push_back(code::pointer | code_of(type->element) |
                                 (type->element->is_const() ? std::uint64_t{code::to_const} : 0));
    } else {
      add_item(list, spell(type, variable, {}, where));
      arguments.push_back(object(variable, type, {}));
      result.signature.push_back(code_of(type));
    }
  }
  const Match chosen = match(function, {}, nullptr, arguments, false);
  const std::string body = call(chosen, nullptr, arguments, where).text;
  for (const Instance::Shared& shared : entry.shared) {
    entry.temporaries +=
        fmt::format("\n{0} __attribute__((aligned({1})));\n{2} = &{3}_memory;",
                    spell_object(shared.type, shared.name + "_memory", "__local ", shared.to, where),
                    std::max(shared.alignment_bytes, layout(shared.type, where).second),
                    spell(types_.reference(shared.type), shared.name, {in_local, shared.to}, where), shared.name);
  }
  output_.define(entry.name, fmt::format("__kernel {}void {}({}) {{{}\n{};\n}}", chosen.specifiers.work_group,
                                         entry.name, list.empty() ? "void" : list, entry.temporaries, body));
  result.symbol = output_.write(entry.name, features);
  return result;
}

Translated Translator::kernels(const std::vector<std::string>& names, Features features) {
  Translated result;
  for (const std::string& name : names) result.kernels.push_back(kernel(name, features));
  result.text = output_.text();
  return result;
}

Translated translate(std::string_view source, const std::vector<std::string>& kernels, Features features) {
  Files files;
  const Tokens tokens = tokenize(source, files);
  return Translator(tokens).kernels(kernels, features);
}

}  // namespace rill::detail::clc
