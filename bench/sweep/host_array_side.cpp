// The peers on the CPU: OpenMP loops over plain vectors, into memory that is allocated once.

#include <array>
#include <atomic>
#include <cstring>
#include <numeric>
#include <rill/device.hpp>

#include "harness/openmp.hpp"
#include "sweep/baselines.hpp"

namespace bench::sweep {
namespace {

template <class T>
std::vector<T> repeated(const Pattern& pattern, int count) {
  std::vector<T> values(count);
  for (int i = 0; i < count; ++i) values[i] = static_cast<T>(pattern[i].real());
  return values;
}

template <class T>
class HostArraySide final : public Side {
 public:
  HostArraySide(const Load& load, Peer peer, const Operands& operands, Sample sample)
      : load_(load), peer_(peer), operands_(operands), sample_(sample) {
    require_openmp();
    if (peer == Peer::matmul) throw Unavailable("Rill calls the system's BLAS");
  }

  void run() override {
    for (int k = 0; k < load_.calls; ++k) call(output_.data(), first_.data(), second_.data());
  }

  Values result() override {
    std::ranges::copy(first_, output_.begin());
    call(output_.data(), first_.data(), second_.data());
    std::vector<T> values;
    for (auto i = sample_.first; i < sample_.size; i += sample_.step) values.push_back(output_[i]);
    return with_imaginary_parts(values);
  }

 private:
  static constexpr int piece = 2048;

  void call(T* to, const T* a, const T* b) {
    const std::int64_t side = operands_.side, edge = operands_.edge;
    const std::uint32_t* indices = operands_.indices.data();
    const auto listed = static_cast<int>(operands_.indices.size());
    if (peer_ == Peer::transposed_add) transpose(side, side, [=](auto at, auto from) { to[at] = a[from] + b[at]; });
    if (peer_ == Peer::transposed_copy) transpose(side, side, [=](auto at, auto from) { to[at] = a[from]; });
    if (peer_ == Peer::permuted_copy) transpose(edge, edge * edge, [=](auto at, auto from) { to[at] = a[from]; });
    if (peer_ == Peer::cumsum) sum_in_pieces(to, a);
    if (peer_ == Peer::cumsum_of_columns) sum_down_columns(to, a, side);
    if (peer_ == Peer::cumsum_of_rows) {
      parallel_for(static_cast<int>(side),
                   [=](int row) { std::inclusive_scan(a + row * side, a + (row + 1) * side, to + row * side); });
    }
    if (peer_ == Peer::select) select(to, a, mask_.data());
    if (peer_ == Peer::random) draw(to, operands_.seed);
    if (peer_ == Peer::gather) parallel_for(listed, [=](int i) { to[i] = a[indices[i]]; });
    if (peer_ == Peer::scatter_add)
      parallel_for(listed, [=](int i) { std::atomic_ref(to[indices[i]]).fetch_add(b[i], std::memory_order_relaxed); });
  }

  template <class Move>
  static void transpose(std::int64_t rows, std::int64_t columns, Move move) {
    constexpr std::int64_t tile = 32;
    const std::int64_t across = (columns + tile - 1) / tile;
    parallel_for(static_cast<int>((rows + tile - 1) / tile * across), [=](int number) {
      const std::int64_t top = number / across * tile, left = number % across * tile;
      for (std::int64_t y = top; y < std::min(top + tile, rows); ++y) {
        for (std::int64_t x = left; x < std::min(left + tile, columns); ++x) move(y * columns + x, x * rows + y);
      }
    });
  }

  /// Each piece gives a total, and is then finished on top of the totals before it.
  template <class Total, class Finish>
  void in_two_passes(Total total, Finish finish) {
    const int count = load_.elements, pieces = static_cast<int>(totals_.size());
    double* totals = totals_.data();
    parallel_for(pieces, [=](int k) { totals[k] = total(k * piece, std::min(count, (k + 1) * piece)); });
    std::exclusive_scan(totals, totals + pieces, totals, 0.0);
    parallel_for(pieces, [=](int k) { finish(k * piece, std::min(count, (k + 1) * piece), totals[k]); });
  }

  void sum_in_pieces(T* to, const T* a) {
    in_two_passes([=](int begin, int end) { return std::reduce(a + begin, a + end); },
                  [=](int begin, int end, double before) {
                    T sum = 0;
                    for (int i = begin; i < end; ++i) to[i] = static_cast<T>(before) + (sum += a[i]);
                  });
  }

  void select(T* to, const T* a, const std::uint8_t* mask) {
    in_two_passes([=](int begin, int end) { return std::reduce(mask + begin, mask + end, 0); },
                  [=](int begin, int end, double before) {
                    auto place = static_cast<int>(before);
                    // With no branch, a store that is not wanted must be followed by one that is.
                    while (end > begin && mask[end - 1] == 0) --end;
                    for (int i = begin; i < end; place += mask[i++]) to[place] = a[i];
                  });
  }

  void sum_down_columns(T* to, const T* a, std::int64_t side) const {
    const int stripes = threads_;
    parallel_for(stripes, [=](int stripe) {
      const std::int64_t begin = side * stripe / stripes, end = side * (stripe + 1) / stripes;
      std::copy(a + begin, a + end, to + begin);
      for (std::int64_t row = side; row < side * side; row += side) {
        for (std::int64_t at = row + begin; at < row + end; ++at) to[at] = to[at - side] + a[at];
      }
    });
  }

  void draw(T* to, std::uint64_t seed) const {
    constexpr int each = 16 / sizeof(T);
    parallel_for((load_.elements + each - 1) / each, [=](int counter) {
      std::array<std::uint32_t, 4> words{static_cast<std::uint32_t>(counter)};
#pragma GCC unroll 10
      for (std::uint32_t round = 0; round < 10; ++round) {
        const std::uint64_t low = 0xd2511f53ULL * words[0], high = 0xcd9e8d57ULL * words[2];
        words = {
            static_cast<std::uint32_t>(high >> 32) ^ words[1] ^ static_cast<std::uint32_t>(seed + round * 0x9e3779b9),
            static_cast<std::uint32_t>(high),
            static_cast<std::uint32_t>(low >> 32) ^ words[3] ^
                static_cast<std::uint32_t>((seed >> 32) + round * 0xbb67ae85),
            static_cast<std::uint32_t>(low)};
      }
      for (std::int64_t k = 0; k < each; ++k) {
        if constexpr (each == 4) {
          to[counter * std::int64_t{each} + k] = static_cast<T>(static_cast<int>(words[k] >> 8)) * 0x1p-24F;
        } else {
          const std::uint64_t bits = std::uint64_t{words[2 * k + 1]} << 32 | words[2 * k];
          to[counter * std::int64_t{each} + k] = static_cast<T>(static_cast<std::int64_t>(bits >> 11)) * 0x1p-53;
        }
      }
    });
  }

  Load load_;
  Peer peer_;
  const Operands& operands_;
  Sample sample_;
  int threads_ = rill::Device("cpu").info().processors;
  std::vector<T> first_ = repeated<T>(load_.pattern, load_.elements);
  std::vector<T> second_ = repeated<T>(operands_.second, load_.elements);
  std::vector<std::uint8_t> mask_ = repeated<std::uint8_t>(operands_.mask, load_.elements);
  std::vector<double> totals_ = std::vector<double>((load_.elements + piece - 1) / piece);
  std::vector<T> output_ = std::vector<T>(load_.elements + 4);
};

}  // namespace

std::unique_ptr<Side> make_host_array_side(const Load& load, Peer peer, const Operands& operands, Sample sample) {
  if (load.pattern.element() == Element::float32)
    return std::make_unique<HostArraySide<float>>(load, peer, operands, sample);
  return std::make_unique<HostArraySide<double>>(load, peer, operands, sample);
}

}  // namespace bench::sweep
