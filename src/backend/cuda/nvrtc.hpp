#pragma once

#include <memory>
#include <string>

#include "compile/generate.hpp"
#include "compile/native_source.hpp"

namespace rill::detail::cuda {

/// In a cubin's symbol, it marks a kernel.
inline constexpr unsigned entry_flag = 0x10;

/// The run-time compiler. It needs no GPU.
class Nvrtc {
 public:
  /// Loads the newest NVRTC whose code a driver of this major version runs. Throws DeviceError if there is none.
  explicit Nvrtc(int driver_major);
  ~Nvrtc();

  /// Machine code for `sm_<architecture>`, through the cache. Throws CompileError.
  std::string compile(const KernelSource& source, int architecture) const;

  struct Built {
    std::string binary;
    std::vector<std::string> symbols;  ///< By name. Empty where that is not a kernel's.
  };
  /// The same for a user's source, with the signatures of these kernels.
  Built build(const NativeSource& source, const std::vector<std::string>& names, int architecture) const;

 private:
  struct Functions;

  std::unique_ptr<Functions> functions_;
};

}  // namespace rill::detail::cuda
