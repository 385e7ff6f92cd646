#pragma once

// Kernels as solvers write them. Macros make the same text OKL, or the plain loops that it describes.

#include <string_view>

namespace bench::okl {

inline constexpr std::string_view as_okl = R"(
#define KERNEL @kernel
#define OUTER ; @outer
#define INNER ; @inner
#define SHARED @shared
#define EXCLUSIVE(name, threads) @exclusive double name
#define OWN(name, thread) name
#define TILED(i, end, size) for (int i = 0; i < end; ++i; @tile(size, @outer, @inner))
)";

inline constexpr std::string_view as_loops = R"(
#define KERNEL
#define OUTER
#define INNER
#define SHARED
#define EXCLUSIVE(name, threads) double name[threads]
#define OWN(name, thread) name[thread]
#define TILED(i, end, size) \
  for (int tile_##i = 0; tile_##i < end; tile_##i += size) for (int i = tile_##i; i < tile_##i + size; ++i) if (i < end)
)";

inline constexpr std::string_view kernels = R"(
#define ARGUMENTS const int n, const int* __restrict__ ids, const double* __restrict__ a, \
                  const double* __restrict__ x, double* __restrict__ y
#define PLANE for (int j = 0; j < 8; ++j INNER) for (int i = 0; i < 8; ++i INNER)

// The Laplacian of a hexahedral spectral element of degree 7, a plane at a time.
KERNEL void tensor(ARGUMENTS) {
  for (int e = 0; e < n / 512; ++e OUTER) {
    SHARED double d[8][8], q[8][8], gr[8][8], gs[8][8];
    EXCLUSIVE(column, 64)[8];
    EXCLUSIVE(result, 64)[8];
    EXCLUSIVE(gt, 64);
    PLANE {
      d[j][i] = a[8 * j + i];
      for (int k = 0; k < 8; ++k) {
        OWN(column, 8 * j + i)[k] = x[512 * e + 64 * k + 8 * j + i];
        OWN(result, 8 * j + i)[k] = 0;
      }
    }
    for (int k = 0; k < 8; ++k) {
      PLANE q[j][i] = OWN(column, 8 * j + i)[k];
      PLANE {
        double qr = 0, qs = 0, qt = 0;
        for (int m = 0; m < 8; ++m) {
          qr += d[i][m] * q[j][m];
          qs += d[j][m] * q[m][i];
          qt += d[k][m] * OWN(column, 8 * j + i)[m];
        }
        const double g = a[512 * e + 64 * k + 8 * j + i];
        gr[j][i] = g * (qr + 0.5 * qs);
        gs[j][i] = g * (qs + 0.5 * qr);
        OWN(gt, 8 * j + i) = g * qt;
      }
      PLANE {
        double sum = 0;
        for (int m = 0; m < 8; ++m) {
          sum += d[m][i] * gr[j][m] + d[m][j] * gs[m][i];
          OWN(result, 8 * j + i)[m] += d[k][m] * OWN(gt, 8 * j + i);
        }
        OWN(result, 8 * j + i)[k] += sum;
      }
    }
    PLANE for (int k = 0; k < 8; ++k) y[512 * e + 64 * k + 8 * j + i] = OWN(result, 8 * j + i)[k];
  }
}

// Each block's share of a dot product.
KERNEL void dot(ARGUMENTS) {
  const int blocks = n < 256 * 64 ? 1 : 64;
  for (int b = 0; b < blocks; ++b OUTER) {
    SHARED volatile double part[256];
    for (int t = 0; t < 256; ++t INNER) {
      part[t] = 0;
      for (int at = t + 256 * b; at < n; at += 256 * blocks) part[t] += a[at] * x[at];
    }
    for (int half = 128; half > 0; half /= 2) {
      for (int t = 0; t < 256; ++t INNER) if (t < half) part[t] += part[t + half];
    }
    for (int t = 0; t < 256; ++t INNER) if (t == 0) y[b] = part[0];
  }
}

KERNEL void gather(ARGUMENTS) { TILED(i, n, 256) y[i] = x[ids[i]]; }

KERNEL void axpy(ARGUMENTS) { TILED(i, n, 256) y[i] = 0.5 * a[i] + x[i]; }

KERNEL void stencil(ARGUMENTS) {
  TILED(j, n / 500 - 2, 16) TILED(i, 498, 16) {
    const int at = 500 * (j + 1) + i + 1;
    y[at] = 0.25 * (x[at - 1] + x[at + 1] + x[at - 500] + x[at + 500]) + a[at];
  }
}
)";

}  // namespace bench::okl
