#pragma once

#include "backend/opencl/kernel.hpp"

namespace rill::detail::opencl {

/// Makes a device's kernels. Any thread may use it. Each function throws CompileError.
class Compiler {
 public:
  Compiler(Context& context, Memory& memory) : context_(context), memory_(memory) {}

  std::unique_ptr<Code> generated(const KernelSource& source);
  NativeModule okl(const NativeSource& source, const std::vector<std::string>& names);
  NativeModule opencl_c(const NativeSource& source, const std::vector<std::string>& names);

 private:
  std::string options(std::span<const std::string> flags, bool fast_math = false) const;
  NativeCode load(cl_program program, const std::string& symbol, std::string name, std::vector<std::uint64_t> signature,
                  std::vector<Kernel::Slot> slots);

  Context& context_;
  Memory& memory_;
};

}  // namespace rill::detail::opencl
