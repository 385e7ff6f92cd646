#include <nvtx3/nvToolsExt.h>

#include <cstdlib>

#include "backend/providers.hpp"

namespace rill::detail {

const Profiler* nvtx_profiler() {
  static constexpr Profiler calls{nvtxRangeStartA, nvtxRangeEnd, [](const char* name) { nvtxRangePushA(name); },
                                  [] { nvtxRangePop(); }};
  // That is how a tool attaches itself to NVTX.
  return std::getenv("NVTX_INJECTION64_PATH") != nullptr ? &calls : nullptr;
}

}  // namespace rill::detail
