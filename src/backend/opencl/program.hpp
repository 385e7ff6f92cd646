#pragma once

#include "backend/opencl/hardware.hpp"

namespace rill::detail::opencl {

/// Both take OpenCL C, and throw CompileError with the compiler's log.
Owned<cl_program> compile_program(Context& context, const std::string& text, const std::string& options);
/// Through the disk cache.
Owned<cl_program> cached_program(Context& context, const std::string& text, const std::string& options);

Owned<cl_kernel> find_kernel(cl_program program, const std::string& name);

}  // namespace rill::detail::opencl
