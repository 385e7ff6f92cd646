#pragma once

#include <array>
#include <cstdint>
#include <rill/detail/native_type.hpp>
#include <span>
#include <utility>

#include "base/bytes.hpp"

namespace rill::detail {

/// The first of a native kernel's argument bytes.
struct NativeGrid {
  std::int64_t work = 1;
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
  std::uint64_t shared_bytes = 0;
};

/// The defaults are those of a function on the host.
struct NativeLimits {
  std::array<std::int64_t, 3> grid{1, 1, 1};
  std::array<std::int64_t, 3> block{1, 1, 1};
  std::int64_t threads = 1;
  std::uint64_t shared_bytes = 0;
  bool on_host = true;
  bool one_thread = false;                ///< On the host, one call takes all the blocks.
  std::uint64_t constant_parameters = 0;  ///< A bit for each pointer to constant memory, which takes at most:
  std::uint64_t constant_bytes = 0;
  std::int64_t sure_threads = threads;  ///< The driver may refuse a block with more.
};

constexpr std::uint32_t native_size_bytes(std::uint64_t parameter) {
  return (parameter & rill_native::pointer) != 0 ? sizeof(void*) : parameter & rill_native::size_bits;
}

/// Calls `visit` with each parameter's code, and its place among the argument bytes. Returns their size.
template <class Visit>
std::uint32_t for_each_parameter(std::span<const std::uint64_t> signature, Visit visit) {
  std::uint32_t offset = sizeof(NativeGrid);
  for (const std::uint64_t code : signature)
    visit(code, std::exchange(offset, offset + padded(native_size_bytes(code))));
  return offset;
}

/// The arguments of matrix products, c = a b, in row-major order: a is m by k, b is k by n, and c has no gaps.
struct Gemm {
  struct Matrix {
    const void* first;
    std::int64_t batch_stride;  ///< In elements, as is the next.
    std::int32_t leading;
    std::int32_t transposed;
  };

  std::int64_t work = 1;
  Matrix a;
  Matrix b;
  void* c;
  std::int32_t m;
  std::int32_t n;
  std::int32_t k;
  std::int32_t batches;
  std::int64_t type;  ///< Counted in BLAS's order: s, d, c, z.
};

}  // namespace rill::detail
