#pragma once

#include <array>

#include "array/arrays.hpp"
#include "array/calls.hpp"
#include "array/checks.hpp"

namespace rill::detail {

/// A call of an index kernel. The constructor checks the arguments, and changes nothing.
class IndexCall {
 public:
  IndexCall(const Function& function, RangeArgument range, const Argument* arguments, const Origin& origin);

  Engine& engine() const { return device_.engine(); }

  /// `reduction` is for a Function that reduces.
  void queue(const Reduction* reduction = nullptr);

 private:
  void append(const Reduction* reduction);
  void add(std::size_t at, const Argument& argument);
  void add_view(std::size_t at, const Function::InnerView& view, const Handle& array);
  void add_device_value(std::size_t at, const Handle& array);
  std::uintptr_t touch(std::size_t at, const Handle& array, std::uint32_t offset, Mode mode);
  void check_overlap(std::size_t at, const Touch& added, const Touch& other) const;

  const Function& function_;
  const RangeArgument range_;  ///< Only for the constructor.
  const Origin& origin_;
  const std::int64_t count_;
  CommonDevice device_;
  bool unit_strides_ = true;
  Touches touches_;
  std::vector<CheckedView> checked_views_;
  alignas(8) std::array<std::byte, max_argument_bytes> bytes_;
};

}  // namespace rill::detail
