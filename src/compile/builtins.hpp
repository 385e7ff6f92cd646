#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <rill/detail/operation.hpp>
#include <string>
#include <type_traits>

#include "compile/function_table.hpp"

namespace rill::detail {

inline constexpr NumberType bool_type = number_type<bool>;
inline constexpr NumberType int32_type = number_type<std::int32_t>;
inline constexpr NumberType int64_type = number_type<std::int64_t>;

/// As kernel source spells them.
std::string type_name(NumberType type);
std::string bits_name(ElementType type);

ElementType element_of(NumberType type);
Parameter value_parameter(ElementType type, Mode mode = Mode::read);
Parameter view_parameter(int rank, Mode mode);

/// One of Rill's own, which sees the prelude's rill::kernel::maths.
Function define_maths(std::string_view name, std::string_view signature_and_body, int index_rank,
                      std::span<const Parameter> parameters);

/// The threads in a block of the kernels that define_scan() makes, on a GPU.
inline constexpr int scan_block = 256;

/// How many elements each of those threads takes at once. By default, the block's fit the 32 KiB that OpenCL promises.
constexpr int scan_batch(std::size_t element_bytes, std::size_t thread_bytes = 92) {
  return (static_cast<int>(std::clamp<std::size_t>(thread_bytes / element_bytes, 1, 31)) - 1) | 1;
}

/// As define_maths(), with the prelude's running sums and selection.
Function define_scan(std::string_view name, std::string_view signature_and_body, int index_rank,
                     std::span<const Parameter> parameters);

/// The map `(Out<T> to, T from)`, which both copies and fills.
const Function& copy_function(ElementType type);

/// An index kernel that puts the device's time in a `View<std::int64_t>`, in nanoseconds.
const Function& clock_function();

/// An operation as source: its parameters, and the expression that uses them.
struct OperationText {
  explicit OperationText(const Operation& operation);

  std::vector<Parameter> parameters;
  std::string declarations;
  std::string expression;
};

}  // namespace rill::detail
