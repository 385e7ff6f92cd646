// The door from code that g++ builds to the baselines that nvcc builds, which may be absent.
#pragma once

#include <memory>
#include <string>

#include "harness/options.hpp"
#include "harness/side.hpp"

namespace bench {

/// Proof that this thread's current CUDA device is the one that the Rill sides run on.
struct Gpu {};

/// Throws Unavailable if there is no usable GPU, or if `device` names something else.
Gpu select_gpu(const std::string& device);

/// A factory that calls `make(Gpu)`, or says why it cannot. `make` must take its parameter as `auto`: it is then not
/// instantiated in a build without nvcc, where the functions that it calls have no definition.
template <class Make>
SideFactory on_gpu(const Options& options, Make make) {
  return [device = options.device, make]() -> std::unique_ptr<Side> {
    if constexpr (RILL_BENCH_CUDA != 0) {
      return make(select_gpu(device));
    } else {
      static_cast<void>(make);
      throw Unavailable("built without nvcc");
    }
  };
}

}  // namespace bench
