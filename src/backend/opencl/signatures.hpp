#pragma once

#include "backend/opencl/hardware.hpp"

namespace rill::detail::opencl {

/// A kernel that a user wrote in OpenCL C.
struct Signature {
  struct Parameter {
    std::uint64_t code;  ///< As native_type.hpp spells it.
    std::string type;    ///< A value's, or a pointer's address space.
  };

  std::string name;
  std::string attributes;
  std::vector<Parameter> parameters;
};

/// Of all the source's kernels, through the disk cache. Throws CompileError.
std::vector<Signature> read_signatures(Context& context, const std::string& text, const std::string& options);

}  // namespace rill::detail::opencl
