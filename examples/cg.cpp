// Conjugate gradients with a Jacobi preconditioner, on a sparse matrix in CSR form.
//
// The sparse product returns its share of a dot product, so the two are one launch. The other statements fuse, and
// their scalars stay on the device: the host reads one number in each pass, to decide whether to go on.

#include <cstdint>
#include <cstdio>
#include <rill/rill.hpp>
#include <vector>

namespace {

using Vector = rill::Array<double>;

struct Matrix {
  rill::Array<int> row_starts;
  rill::Array<int> columns;
  Vector values;
  Vector diagonal;
};

// Writes q = A p. The sum of what it returns is dot(p, q).
RILL_KERNEL(multiply,
            (std::int64_t row, rill::View<double> q, rill::View<const int> row_starts, rill::View<const int> columns,
             rill::View<const double> values, rill::View<const double> p),
            {
              double total = 0;
              for (int k = row_starts[row]; k < row_starts[row + 1]; ++k) total += values[k] * p[columns[k]];
              q[row] = total;
              return p[row] * total;
            });

/// Diffusion on a square grid, with an absorption that varies widely, so that the preconditioner matters.
Matrix diffusion(int side) {
  std::vector<int> row_starts{0};
  std::vector<int> columns;
  std::vector<double> values;
  std::vector<double> diagonal;
  const auto add = [&](int column, double value) {
    columns.push_back(column);
    values.push_back(value);
  };
  for (int row = 0; row < side * side; ++row) {
    diagonal.push_back(4.0 + (row % 97 == 0 ? row : 0));
    if (row >= side) add(row - side, -1);
    if (row % side > 0) add(row - 1, -1);
    add(row, diagonal.back());
    if (row % side < side - 1) add(row + 1, -1);
    if (row < side * (side - 1)) add(row + side, -1);
    row_starts.push_back(static_cast<int>(columns.size()));
  }
  return {rill::array(row_starts), rill::array(columns), rill::array(values), rill::array(diagonal)};
}

/// Solves A x = b, until the residual has fallen by `tolerance` in the preconditioner's norm.
Vector solve(const Matrix& a, const Vector& b, double tolerance) {
  auto x = rill::zeros<double>(b.shape());
  auto q = rill::empty<double>(b.shape());
  auto r = b;
  auto p = r / a.diagonal;
  auto rz = rill::dot(r, p);
  const double goal = tolerance * tolerance * rz.item();
  int passes = 0;
  for (; passes < b.size() && rz.item() > goal; ++passes) {
    const auto alpha = rz / multiply.sum(rill::Range{b.size()}, q, a.row_starts, a.columns, a.values, p);
    x += alpha * p;
    r -= alpha * q;
    const auto z = r / a.diagonal;
    const auto next = rill::dot(r, z);
    p = z + (next / rz) * p;
    rz = next;
  }
  std::printf("%d passes on %s\n", passes, b.device().name().c_str());
  return x;
}

}  // namespace

int main() try {
  constexpr int side = 100;
  const Matrix a = diffusion(side);
  const auto solution = rill::random<double>({side * side}, 1);
  auto b = rill::empty<double>(solution.shape());
  multiply(rill::Range{b.size()}, b, a.row_starts, a.columns, a.values, solution);

  const double error = rill::max(rill::abs(solve(a, b, 1e-12) - solution)).item();
  std::printf("the largest error is %.1e\n", error);
  return error < 1e-8 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "cg: %s\n", error.what());
  return 1;
}
