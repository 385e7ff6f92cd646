#pragma once

#include "backend/opencl/memory.hpp"

namespace rill::detail::opencl {

/// What a lane can run, apart from a copy.
class Runnable : public Code {
 public:
  /// `begin` is the work that a generated kernel leaves out. The arguments are taken before it returns.
  virtual void enqueue(cl_command_queue queue, const std::byte* arguments, std::int64_t begin) const = 0;
};

class Kernel final : public Runnable {
 public:
  /// Where one of its parameters gets its argument.
  struct Slot {
    enum class Kind : std::uint8_t {
      value,
      pointer,   ///< Two parameters: a buffer, and a `long` offset in bytes.
      constant,  ///< The same, in constant memory.
      spilled,   ///< A value that is too large, in a buffer of its own. It has an offset too.
      local      ///< The launch's shared memory.
    };

    Kind kind;
    std::uint32_t offset = 0;
    std::uint32_t size_bytes = 0;
  };

  /// Throws CompileError if it needs more than the device has. Without a `block_size`, it takes a NativeGrid.
  Kernel(Context& context, Memory& memory, Owned<cl_kernel> kernel, std::vector<Slot> slots,
         std::uint32_t block_size = 0, std::int64_t work_per_block = 0);

  void enqueue(cl_command_queue queue, const std::byte* arguments, std::int64_t begin) const override;
  NativeLimits limits() const;

 private:
  std::size_t asks(cl_kernel_work_group_info what) const;
  Owned<cl_mem> window_for(cl_command_queue queue, Memory::Place place) const;

  Context& context_;
  Memory& memory_;
  const Owned<cl_kernel> kernel_;
  const std::vector<Slot> slots_;
  const std::uint32_t block_size_;
  const std::int64_t work_per_block_;
  mutable std::mutex mutex_;  ///< Guards the arguments that `kernel_` holds, until it is queued.
};

/// The slots of a native kernel's parameters.
std::vector<Kernel::Slot> slots_of(std::span<const std::uint64_t> signature);

/// Throws CompileError if they take more bytes than the device allows.
void check_parameters(const Hardware& hardware, std::span<const Kernel::Slot> slots);

}  // namespace rill::detail::opencl
