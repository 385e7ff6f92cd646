#include <numeric>

void sum(const unsigned* input, unsigned* result, unsigned count) {
  *result = std::accumulate(input, input + count, 0U);
}
