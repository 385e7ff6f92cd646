#include <algorithm>
#include <array>
#include <memory>

#include "branch_join/sides.hpp"
#include "harness/openmp.hpp"

namespace bench::branch_join {
namespace {

template <int Count>
[[gnu::always_inline]] inline void fused_elements(Word* __restrict a, Word* __restrict b, Word increment) {
  std::array<Word, Count> x;
  for (int i = 0; i < Count; ++i) x[i] = a[i];
  for (int k = 0; k < chain_length; ++k) {
    for (int i = 0; i < Count; ++i) x[i] = BENCH_COLLATZ(x[i]);
  }
  for (int i = 0; i < Count; ++i) {
    b[i] += chain_length * increment;
    a[i] = x[i] + b[i];
  }
}

BENCH_HOST_WIDTH void fused_block(Word* a, Word* b, int count, Word increment) {
  constexpr int together = 64;  // Several vectors at once hide the latency of each one's chain.
  int i = 0;
  for (; i + together <= count; i += together) fused_elements<together>(a + i, b + i, increment);
  for (; i < count; ++i) fused_elements<1>(a + i, b + i, increment);
}

void fused_pass(Word* a, Word* b, int count, Word increment) {
  constexpr int block = 1 << 14;
  parallel_for((count + block - 1) / block, [=](int k) {
    const int first = k * block;
    fused_block(a + first, b + first, std::min(count - first, +block), increment);
  });
}

void unfused_pass(Word* a, Word* b, int count, Word increment) {
  for (int k = 0; k < chain_length; ++k) {
    parallel_for(count, [=](int i) { a[i] = BENCH_COLLATZ(a[i]); });
    parallel_for(count, [=](int i) { b[i] += increment; });
  }
  parallel_for(count, [=](int i) { a[i] += b[i]; });
}

template <auto Pass>
class OpenMpSide final : public Side {
 public:
  explicit OpenMpSide(const Problem& problem) : state_(problem) { require_openmp(); }

  void run() override { Pass(state_.a.data(), state_.b.data(), state_.size(), state_.increment); }
  Values result() override { return sample(state_.a, state_.b); }

 private:
  Problem state_;
};

}  // namespace

std::unique_ptr<Side> make_openmp_side(const Problem& problem) {
  return std::make_unique<OpenMpSide<unfused_pass>>(problem);
}

std::unique_ptr<Side> make_fused_openmp_side(const Problem& problem) {
  return std::make_unique<OpenMpSide<fused_pass>>(problem);
}

}  // namespace bench::branch_join
