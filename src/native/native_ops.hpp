#pragma once

#include <rill/native.hpp>

#include "runtime/recorder.hpp"

namespace rill::detail {

/// The launches of one call of a native kernel. They have the same arguments, and are queued together.
/// The `value` of an Argument that has an array is a number of bytes to add to its address.
class NativeOps {
 public:
  NativeOps(const NativeCall& call, const rill::Launch& launch, const Argument* arguments, const Origin& origin);

  /// `extras` are the parameters after the call's own. Throws ShapeError.
  void add(const Function& function, const rill::Launch& shape, std::span<const std::uint64_t> extras = {});
  void commit();

 private:
  struct Added {
    const Function* function;
    std::size_t first_byte;
    bool is_heavy;
  };

  const NativeCall& call_;
  const Argument* arguments_;
  Origin origin_;
  Engine& engine_;
  bool is_opaque_;
  bool is_listed_;
  boost::container::small_vector<Touch, 16> touches_;
  boost::container::small_vector<std::byte, 512> bytes_;
  boost::container::small_vector<Added, 2> added_;
};

}  // namespace rill::detail
