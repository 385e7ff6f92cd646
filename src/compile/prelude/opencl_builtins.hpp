#pragma once

// OpenCL C's own functions, under the names that the rest of the prelude uses. src/clc/ reads this, not a C++ compiler.

#define RILL_OPENCL
#define RILL_GPU
#define RILL_INLINE inline
#define RILL_UNROLL _Pragma("unroll")

__builtin int printf(const char*, ...);

namespace rill_opencl {

__builtin unsigned get_local_id(unsigned axis);
__builtin unsigned get_local_size(unsigned axis);
__builtin unsigned get_group_id(unsigned axis);
__builtin unsigned atomic_cmpxchg(unsigned* word, unsigned expected, unsigned desired);
__builtin unsigned atomic_add(unsigned* word, unsigned value);
__builtin unsigned long atom_cmpxchg(unsigned long* word, unsigned long expected, unsigned long desired);
__builtin unsigned long atom_add(unsigned long* word, unsigned long value);
__builtin void barrier(unsigned fences);

struct Axes {
  unsigned x, y, z;
};

}  // namespace rill_opencl

// clang-format off
#define RILL_AXES(function) (rill_opencl::Axes{rill_opencl::function(0), rill_opencl::function(1), rill_opencl::function(2)})
#define threadIdx RILL_AXES(get_local_id)
#define blockIdx RILL_AXES(get_group_id)
#define blockDim RILL_AXES(get_local_size)
#define __syncthreads() rill_opencl::barrier(__opencl("CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"))
#define __syncwarp() __syncthreads()
// clang-format on

#define __ATOMIC_RELAXED 0

template <class T>
void __atomic_load(T* element, T* value, int) {
  *value = *static_cast<volatile T*>(element);
}

template <class T>
T __atomic_fetch_add(T* element, T value, int) {
  if constexpr (sizeof(T) == 4) {
    return rill_opencl::atomic_add(reinterpret_cast<unsigned*>(element), value);
  } else {
    return rill_opencl::atom_add(reinterpret_cast<unsigned long*>(element), value);
  }
}

template <class T>
void __atomic_compare_exchange(T* element, T* expected, T* desired, bool, int, int) {
  if constexpr (sizeof(T) == 4) {
    using Word = unsigned;
    *expected = __builtin_bit_cast(
        T, rill_opencl::atomic_cmpxchg(reinterpret_cast<Word*>(element), __builtin_bit_cast(Word, *expected),
                                       __builtin_bit_cast(Word, *desired)));
  } else {
    using Word = unsigned long;
    *expected = __builtin_bit_cast(
        T, rill_opencl::atom_cmpxchg(reinterpret_cast<Word*>(element), __builtin_bit_cast(Word, *expected),
                                     __builtin_bit_cast(Word, *desired)));
  }
}
