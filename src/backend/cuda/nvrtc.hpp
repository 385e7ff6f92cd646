#pragma once

#include <memory>
#include <string>

#include "compile/generate.hpp"

namespace rill::detail::cuda {

/// The run-time compiler. It needs no GPU.
class Nvrtc {
 public:
  /// Loads the newest NVRTC whose code a driver of this major version runs. Throws DeviceError if there is none.
  explicit Nvrtc(int driver_major);
  ~Nvrtc();

  /// Machine code for `sm_<architecture>`, through the cache. Throws CompileError.
  std::string compile(const KernelSource& source, int architecture) const;

 private:
  struct Functions;

  std::unique_ptr<Functions> functions_;
};

}  // namespace rill::detail::cuda
