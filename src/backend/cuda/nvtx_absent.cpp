// Takes the place of NVTX in a build without its header.

#include "backend/providers.hpp"

const rill::detail::Profiler* rill::detail::nvtx_profiler() { return nullptr; }
