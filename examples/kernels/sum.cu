// One block of BLOCK threads, a power of two, sums the input.
extern "C" __global__ void sum(const unsigned* input, unsigned* result, unsigned count) {
  __shared__ unsigned totals[BLOCK];
  unsigned total = 0;
  for (unsigned i = threadIdx.x; i < count; i += BLOCK) total += input[i];
  totals[threadIdx.x] = total;
  for (unsigned half = BLOCK / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) totals[threadIdx.x] += totals[threadIdx.x + half];
  }
  if (threadIdx.x == 0) *result = totals[0];
}
