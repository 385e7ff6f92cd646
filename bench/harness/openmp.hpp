// The host's parallel loop, for baselines and for references that are too slow on one core.
#pragma once

#include "harness/side.hpp"

namespace bench {

/// Serial in a build without OpenMP.
template <class Body>
void parallel_for(int count, Body body) {
#ifdef _OPENMP
#pragma omp parallel for schedule(static) default(none) firstprivate(count, body)
#endif
  for (int i = 0; i < count; ++i) body(i);
}

/// For baselines, which would be too weak on one core.
inline void require_openmp() {
#ifndef _OPENMP
  throw Unavailable("built without OpenMP");
#endif
}

}  // namespace bench
