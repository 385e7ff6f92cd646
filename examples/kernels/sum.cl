// One work-group of BLOCK work-items, a power of two, sums the input.
__kernel void sum(__global const uint* input, __global uint* result, uint count) {
  __local uint totals[BLOCK];
  const uint item = get_local_id(0);
  uint total = 0;
  for (uint i = item; i < count; i += BLOCK) total += input[i];
  totals[item] = total;
  for (uint apart = BLOCK / 2; apart > 0; apart /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < apart) totals[item] += totals[item + apart];
  }
  if (item == 0) *result = totals[0];
}
