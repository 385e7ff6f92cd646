#pragma once

// The checks and bookkeeping of kernel calls, for users' kernels and Rill's own.

#include <span>

#include "runtime/recorder.hpp"

namespace rill::detail {

/// Where a Function that reduces puts its results: a new array.
struct Reduction {
  Domain domain;
  const Handle& results;

  Touch touch(const Function& function) const {
    return {Storage::of(results), {}, function.result_offset(), Mode::overwrite};
  }
};

/// Checks the arguments and queues the Op.
void call_map(const Function& function, const Argument* arguments, const Origin& origin);
/// Queues a map that reduces. Its arguments are only read, and broadcast to `shape`, which is not empty.
void reduce_map(const Function& function, const Shape& shape, const Argument* arguments, const Reduction& reduction,
                const Origin& origin);

/// Appends a map over `shape`, which is not empty, with arguments that have been checked.
void record_map(Recorder& recorder, const Function& function, const Shape& shape, const Argument* arguments,
                const Reduction* reduction = nullptr);

/// Appends a copy between arrays that have been checked and are not empty.
void record_copy(Recorder& recorder, const Handle& from, const Handle& to);

/// "argument 2 'out'", counted as the caller sees them.
std::string describe_argument(const Function& function, std::size_t at);
[[noreturn]] void refuse_argument_size(const Origin& origin, std::size_t size_bytes);

/// Copies a value to its place among an Op's argument bytes, with no stray byte after it.
inline void put_value(std::byte* bytes, const Function::Slot& parameter, const void* value) {
  const std::uint32_t size_bytes = parameter.type.size_bytes;
  std::memset(bytes + parameter.offset + padded(size_bytes) - 8, 0, 8);
  std::memcpy(bytes + parameter.offset, value, size_bytes);
}

}  // namespace rill::detail
