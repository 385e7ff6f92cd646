#include "compile/builtins.hpp"

#include <fmt/format.h>

#include "compile/define.hpp"
#include "compile/prelude.hpp"

namespace rill::detail {

std::string type_name(NumberType type) {
  switch (type.kind) {
    case Kind::boolean:
      return "bool";
    case Kind::integer:
      return fmt::format("std::{}int{}_t", type.is_signed ? "" : "u", 8 * type.size_bytes);
    case Kind::real:
      return type.size_bytes == sizeof(float) ? "float" : "double";
    case Kind::complex:
      break;
  }
  return type.size_bytes == 2 * sizeof(float) ? "std::complex<float>" : "std::complex<double>";
}

std::string bits_name(ElementType type) { return fmt::format("Bits<{}, {}>", type.size_bytes, type.alignment_bytes); }

ElementType element_of(NumberType type) {
  return {type.size_bytes, type.size_bytes / (type.kind == Kind::complex ? 2U : 1U)};
}

Parameter value_parameter(ElementType type, Mode mode) { return {Parameter::Kind::value, mode, 0, type, nullptr}; }

Parameter view_parameter(int rank, Mode mode) {
  constexpr std::uint32_t axis_bytes = sizeof(View<char, 2>) - sizeof(View<char, 1>);
  const ElementType type{element_type<View<char, 1>>.size_bytes + (rank - 1) * axis_bytes, alignof(View<char>)};
  return {Parameter::Kind::view, mode, rank, type, nullptr};
}

Function define_maths(std::string_view name, std::string_view signature_and_body, int index_rank,
                      std::span<const Parameter> parameters) {
  Function function = define_builtin(name, signature_and_body, index_rank, parameters);
  function.shared = prelude::maths;
  return function;
}

Function define_scan(std::string_view name, std::string_view signature_and_body, int index_rank,
                     std::span<const Parameter> parameters) {
  Function function = define_maths(name, signature_and_body, index_rank, parameters);
  function.shared +=
      fmt::format("namespace rill::kernel::maths {{ constexpr int scan_block = {}; }}\n{}", scan_block, prelude::scan);
  function.options.block_size = scan_block;
  function.is_loop_free = false;
  return function;
}

const Function& copy_function(ElementType type) {
  const auto define = [&] {
    return define_builtin("copy", fmt::format("(Out<{0}> to, const {0}& from) {{ to = from; }}", bits_name(type)), 0,
                          std::array{value_parameter(type, Mode::overwrite), value_parameter(type)});
  };
  return function_for(define, type);
}

const Function& clock_function() {
  return function_for([] {
    return define_maths("clock", "(std::int64_t i, View<std::int64_t> now) { now[0] = nanoseconds(); }", 1,
                        std::array{view_parameter(1, Mode::overwrite)});
  });
}

OperationText::OperationText(const Operation& operation) {
  std::string arguments;
  for (const Operation::Input& input : operation.inputs) {
    const char* comma = parameters.empty() ? "" : ", ";
    declarations += fmt::format("{}{} x{}", comma, type_name(input.given), parameters.size());
    arguments += fmt::format("{}maths::cast<{}>(x{})", comma, type_name(input.computed), parameters.size());
    parameters.push_back(value_parameter(element_of(input.given)));
  }
  expression = fmt::format("maths::cast<{}>(maths::{}({}))", type_name(operation.result), operation.name, arguments);
}

}  // namespace rill::detail
