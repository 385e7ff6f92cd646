// Runs random programs of floating-point maths on the default device, and prints a digest of each one's bits. No host
// model rounds as a device does, so the digests are compared with those of sequential mode.
//
//   random_float_programs FIRST_SEED:COUNT

#include <bit>
#include <cstdint>
#include <iostream>
#include <random>
#include <rill/rill.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Matrix = rill::Array<float>;

// Keeps values in [0, 1], and makes a difference in a last bit grow.
RILL_MAP(stir, (float& x), { x = 3.7F * x - std::floor(3.7F * x); });
RILL_KERNEL(correlate, (rill::Index<2> i, rill::View<const float, 2> a, rill::View<const float, 2> b),
            { return a[i] * b[i]; });

class FloatProgram {
 public:
  /// One program in three is large enough for the vector and tiled paths.
  explicit FloatProgram(std::uint64_t seed) : seed_(seed), side_((seed % 3 == 0 ? 257 : 5) + seed * 7 % 32) {
    for (std::uint64_t slot = 0; slot < 3; ++slot)
      slots_.push_back(rill::random<float>({side_, side_}, 3 * seed + slot));
  }

  /// Every pass makes the same calls with other scalars, so that the later ones are replayed.
  std::uint64_t run() {
    for (pass_ = 0; pass_ < 6; ++pass_) {
      engine_.seed(seed_);
      for (int i = 0; i < 5; ++i) statement();
      for (const Matrix& matrix : slots_) digest(matrix);
    }
    return digest_;
  }

 private:
  int below(int count) { return static_cast<int>(engine_() % count); }
  float scalar() { return 0.3F + 0.11F * static_cast<float>(below(9) + pass_); }
  Matrix& slot() { return slots_[below(3)]; }
  rill::Array<std::int64_t> rows() { return (rill::arange(side_) * (1 + below(5)) + pass_) % side_; }

  void digest(const Matrix& matrix) {
    for (const float value : matrix.to_vector()) {
      if (!std::isfinite(value)) throw std::runtime_error("a value is not finite, and would hide differences");
      digest_ = (digest_ ^ std::bit_cast<std::uint32_t>(value)) * 0x100000001b3;
    }
  }

  Matrix leaf() {
    const Matrix& a = slot();
    switch (below(8)) {
      case 0:
        return a.transpose();
      case 1:
        return a * slot().select(0, 1);
      case 2:
        return rill::linspace(0.0F, scalar(), side_).reshape({side_, 1}) - a;
      default:
        return a * scalar();
    }
  }

  Matrix expression(int depth) {
    if (depth == 0) return leaf();
    const Matrix a = expression(depth - 1);
    const int choice = below(14);
    if (choice < 7) return of_one(choice, a);
    const Matrix b = expression(below(depth));
    switch (choice) {
      case 7:
      case 8:
        return a * b + a;
      case 9:
        return a - b;
      case 10:
        return a / (abs(b) + scalar());
      case 11:
        return where(a > b, a, -b);
      case 12:
        return fma(a, b, scalar());
      default:
        return a + correlate.sum(rill::Range{side_, side_}, a, b) / a.size();
    }
  }

  Matrix of_one(int choice, const Matrix& a) {
    switch (choice) {
      case 0:
        return exp(sin(a));
      case 1:
        return log(sqrt(abs(a)) + scalar());
      case 2:
        return rill::cast<float>(rill::cast<double>(a) * 1.1);
      case 3:
        return a - sum(a) / a.size();
      case 4:
        return a / (norm(a, below(2)) + scalar());
      case 5:
        return cumsum(a, below(2)) / side_;
      default:
        return gather(a, rows());
    }
  }

  void statement() {
    Matrix& target = slot();
    Matrix value = expression(2);
    switch (below(5)) {
      case 0:
        target = value;
        break;
      case 1:
        target -= value;
        break;
      case 2:
        swap(target, value);
        break;
      case 3:
        target.slice(1, side_) += target.slice(0, side_ - 1) * value.slice(1, side_);
        break;
      default:
        select_into(target.reshape({-1}), value, value > 0.5F);
    }
    stir(target);
  }

  std::uint64_t seed_;
  std::int64_t side_;
  std::vector<Matrix> slots_;
  std::mt19937_64 engine_;
  int pass_ = 0;
  std::uint64_t digest_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  const std::string seeds = argc == 2 ? argv[1] : "1:1";
  const std::uint64_t first = std::stoull(seeds);
  const std::uint64_t count = std::stoull(seeds.substr(seeds.find(':') + 1));
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    std::cout << "program " << seed << ": " << FloatProgram(seed).run() << '\n';
  }
  const rill::Statistics statistics = rill::default_device().statistics();
  std::cout << (statistics.launches < statistics.ops * 2 / 3 ? "fused" : "not fused");
  return 0;
} catch (const std::exception& error) {
  std::cout << error.what() << '\n';
  return 1;
}
