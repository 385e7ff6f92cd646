// Diffusion on a periodic grid with the same block on each rank, on the CPU, beside blocking MPI written by hand.

#include <cstdio>
#include <random>

#include "benchmarks.hpp"

#define BENCH_DIFFUSE(at) \
  (0.4F * at(0, 0, 0) + 0.1F * (at(-1, 0, 0) + at(1, 0, 0) + at(0, -1, 0) + at(0, 1, 0) + at(0, 0, -1) + at(0, 0, 1)))
#define BENCH_IN_VIEW(z, y, x) u(i[0] + (z), i[1] + (y), i[2] + (x))
#define BENCH_IN_ROW(z, y, x) from[at + ((z) * pitch + (y)) * pitch + (x)]

namespace bench {
namespace {

RILL_KERNEL(diffuse, (rill::Index<3> i, rill::OutView<float, 3> v, rill::View<const float, 3> u),
            { v[i] = BENCH_DIFFUSE(BENCH_IN_VIEW); });

#ifdef __x86_64__
[[gnu::target_clones("avx512f", "avx2", "default")]]
#endif
void diffuse_block(float* __restrict to, const float* __restrict from, std::int64_t size) {
  const std::int64_t pitch = size + 2;
  for (std::int64_t z = 1; z <= size; ++z) {
    for (std::int64_t y = 1; y <= size; ++y) {
      const std::int64_t row = (z * pitch + y) * pitch;
      for (std::int64_t at = row + 1; at <= row + size; ++at) to[at] = BENCH_DIFFUSE(BENCH_IN_ROW);
    }
  }
}

class ByHand {
 public:
  ByHand(const std::vector<float>& start, int size, rill::mpi::PerAxis<int> split)
      : size_(size), u_(std::size_t(size + 2) * (size + 2) * (size + 2)), v_(u_.size()) {
    const std::array periodic{1, 1, 1};
    MPI_Cart_create(MPI_COMM_WORLD, 3, split.data(), periodic.data(), 0, &ranks_);
    for (int axis = 0; axis < 3; ++axis) {
      const std::array whole{size + 2, size + 2, size + 2};
      std::array face{size, size, size};
      std::array first{1, 1, 1};
      face[axis] = 1;
      first[axis] = 0;
      MPI_Type_create_subarray(3, whole.data(), face.data(), first.data(), MPI_ORDER_C, MPI_FLOAT, &faces_[axis]);
      MPI_Type_commit(&faces_[axis]);
    }
    for (std::size_t at = 0; at < start.size(); ++at) u_[place_of(at)] = start[at];
  }

  void step() {
    std::int64_t stride = 1;
    for (int axis = 2; axis >= 0; stride *= size_ + 2, --axis) {
      int below = 0;
      int above = 0;
      MPI_Cart_shift(ranks_, axis, 1, &below, &above);
      MPI_Sendrecv(&u_[size_ * stride], 1, faces_[axis], above, 0, u_.data(), 1, faces_[axis], below, 0, ranks_,
                   MPI_STATUS_IGNORE);
      MPI_Sendrecv(&u_[stride], 1, faces_[axis], below, 0, &u_[(size_ + 1) * stride], 1, faces_[axis], above, 0, ranks_,
                   MPI_STATUS_IGNORE);
    }
    diffuse_block(v_.data(), u_.data(), size_);
    u_.swap(v_);
  }

  float operator[](std::size_t at) const { return u_[place_of(at)]; }

 private:
  std::size_t place_of(std::size_t at) const {
    return ((at / size_ / size_ + 1) * (size_ + 2) + at / size_ % size_ + 1) * (size_ + 2) + at % size_ + 1;
  }

  int size_;
  std::vector<float> u_;
  std::vector<float> v_;
  MPI_Comm ranks_ = MPI_COMM_NULL;
  std::array<MPI_Datatype, 3> faces_{};
};

}  // namespace

void weak(Sizes sizes) {
  const rill::mpi::Communicator world;
  const int size = sizes.cells;
  rill::mpi::PerAxis<int> split{};
  MPI_Dims_create(world.size(), 3, split.data());
  std::vector<float> start(std::size_t(size) * size * size);
  std::ranges::generate(
      start, [random = std::mt19937(world.rank())]() mutable { return std::generate_canonical<float, 24>(random); });

  const rill::mpi::Grid grid(
      world, {split[0] * size, split[1] * size, split[2] * size},
      {.periodic = {true, true, true}, .corners = false, .ranks = split, .device = rill::Device("cpu")});
  auto u = grid.zeros<float>(), v = grid.zeros<float>();
  u.write().copy_from(start);
  const double ours = time_steps(sizes.steps, [&] { grid.apply(diffuse, v, u), std::swap(u, v); });
  ByHand by_hand(start, size, split);
  const double theirs = time_steps(sizes.steps, [&] { by_hand.step(); });

  const std::vector<float> result = u.read().to_vector();
  for (std::size_t at = 0; at < result.size(); ++at) {
    if (result[at] != by_hand[at]) throw std::runtime_error("the two sides' results differ");
  }
  if (world.rank() == 0) {
    std::printf("weak %d^3 on each of %2d ranks of %d threads: rill %.1f us a step, by hand %.1f, %.2fx\n", size,
                world.size(), grid.device().info().processors, 1e6 * ours, 1e6 * theirs, theirs / ours);
  }
}

}  // namespace bench
