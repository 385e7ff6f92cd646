// The host's parallel loop, for baselines and for references that are too slow on one core.
#pragma once

#include "harness/side.hpp"

// Each compiler has an <omp.h> of its own, so a linter beside the compiler finds none.
extern "C" int omp_get_thread_num() noexcept;
extern "C" int omp_get_num_threads() noexcept;

// The program is built for any x86-64 processor, so the loader picks the host's vector width. Builds without OpenMP
// include those for ThreadSanitizer, which cannot start a program that has such functions.
#if defined(__x86_64__) && defined(_OPENMP) && !defined(__clang__)  // Clang clones no template.
#define BENCH_HOST_WIDTH __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define BENCH_HOST_WIDTH
#endif

namespace bench {

template <class Body>
BENCH_HOST_WIDTH void serial_for(int begin, int end, Body body) {
  for (int i = begin; i < end; ++i) body(i);
}

/// A static schedule. Serial in a build without OpenMP.
template <class Body>
void parallel_for(int count, Body body) {
#ifdef _OPENMP
#pragma omp parallel default(none) firstprivate(count, body)
  {
    const auto start_of = [count](std::int64_t thread) {
      return static_cast<int>(count * thread / omp_get_num_threads());
    };
    serial_for(start_of(omp_get_thread_num()), start_of(omp_get_thread_num() + 1), body);
  }
#else
  serial_for(0, count, body);
#endif
}

/// For baselines, which would be too weak on one core.
inline void require_openmp() {
#ifndef _OPENMP
  throw Unavailable("built without OpenMP");
#endif
}

}  // namespace bench
