// The example's solver on one rank: with no exchange, and with the two faces of z sent through MPI to the rank itself.

#include <cstdio>

#include "benchmarks.hpp"
#include "halo_by_hand.hpp"
#include "lbm/solver.hpp"

namespace bench {
namespace {

RILL_KERNEL(advance_planes,
            (rill::Index<3> i, rill::View<float, 4> to, rill::View<const float, 4> from, int plane,
             lbm::Lattice lattice),
            { lbm::advance_cell<lbm::Ends::other_end>({i[0] + plane, i[1], i[2]}, to, from, {-1, 0, 0}, lattice); });

/// The same steps as an unstructured mesh would take them: by lists of indices, and with parts in place of boxes.
class ListedSolver {
 public:
  ListedSolver(const rill::mpi::Communicator& self, lbm::Lattice lattice)
      : size_(lattice.size), lattice_(lattice), exchange_(self, {faces()}) {
    lbm::start(rill::Range{size_, size_, size_}, cells(), rill::Index<3>{}, size_, lbm::speed);
    exchange(*now_);
  }

  void step() {
    advance_planes(rill::Range{1, size_, size_}, next_->parts[0], now_->all, 1, lattice_);
    advance_planes(rill::Range{1, size_, size_}, next_->parts[0], now_->all, size_, lattice_);
    exchange(*next_);
    advance_planes(rill::Range{size_ - 2, size_, size_}, next_->parts[0], now_->parts[0], 2, lattice_);
    std::swap(now_, next_);
  }

  [[nodiscard]] const rill::Array<float>& populations() const { return now_->all; }

  std::uint64_t checksum() {
    return lbm::hash.sum(rill::Range{lbm::directions, size_, size_, size_}, cells(), rill::Index<3>{}, size_).item();
  }

 private:
  struct Populations {
    explicit Populations(int size) : all(rill::zeros<float>({lbm::directions, size + 2, size, size})) {}

    rill::Array<float> all;
    std::array<rill::Slice<float>, 2> parts = all.parts<2>();  ///< The rank's own cells, and the ghosts.
  };

  rill::Slice<float> cells() { return now_->all.slice_axis(1, 1, size_ + 1); }
  void exchange(Populations& f) const { exchange_(f.parts[0].reshape({-1}), f.parts[1].reshape({-1})); }

  rill::mpi::Neighbour faces() const {
    rill::mpi::Neighbour self{0, {}, {}};
    const std::int64_t plane = std::int64_t{size_} * size_;
    for (int q = 0; q < lbm::directions; ++q) {
      for (std::int64_t cell = 0; lbm::step(q, 0) != 0 && cell < plane; ++cell) {
        self.send.push_back((q * (size_ + 2) + (lbm::step(q, 0) > 0 ? size_ : 1)) * plane + cell);
        self.receive.push_back((q * (size_ + 2) + (lbm::step(q, 0) > 0 ? 0 : size_ + 1)) * plane + cell);
      }
    }
    return self;
  }

  int size_;
  lbm::Lattice lattice_;
  rill::mpi::Exchange exchange_;
  std::unique_ptr<Populations> now_ = std::make_unique<Populations>(size_);
  std::unique_ptr<Populations> next_ = std::make_unique<Populations>(size_);
};

#if RILL_BENCH_CUDA
double time_by_hand(const std::vector<float>& start, lbm::Lattice lattice, Sizes sizes, const ListedSolver& expected) {
  HaloByHand by_hand(start, lattice.size, lattice.rate, [](const float* sent, float* received, int count) {
    MPI_Sendrecv(sent, count, MPI_FLOAT, 0, 0, received, count, MPI_FLOAT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  });
  const double seconds = time_steps(sizes.steps, [&] { by_hand.step(); }, MPI_COMM_WORLD, [&] { by_hand.wait(); });
  const rill::Array<float>& ours = expected.populations();
  const auto theirs = rill::array(by_hand.populations(), ours.shape());
  // The two compilers may contract other products.
  if (!(rill::max(rill::abs(ours - theirs).slice_axis(1, 1, lattice.size + 1)).item() < 1e-5F))
    throw std::runtime_error("the loop by hand gives another result");
  return seconds;
}
#endif

}  // namespace

void halo(Sizes sizes) {
  const rill::mpi::Communicator world;
  if (world.size() != 1) throw std::invalid_argument("halo runs on one rank");
  const rill::mpi::GridOptions plain = lbm::grid_options(1, sizes.cells, lbm::Case::vortex);
  rill::mpi::GridOptions sent = plain;
  sent.halo[0] = 1;
  sent.local_copies = false;
  std::pair<double, std::uint64_t> reference;
  const auto print = [&](const char* side, double seconds) {
    std::printf("halo %d^3 %-12s %8.1f us a step, %6.0f million cells a second, %.3fx the time\n", sizes.cells, side,
                1e6 * seconds, std::pow(sizes.cells, 3) / seconds / 1e6, seconds / reference.first);
  };
  const auto report = [&](const char* side, auto&& solver) {
    const double seconds = time_steps(sizes.steps, [&] { solver.step(); });
    if (reference.first == 0) reference = {seconds, solver.checksum()};
    if (solver.checksum() != reference.second) throw std::runtime_error(std::string(side) + " gives another result");
    print(side, seconds);
  };
  report("no exchange", lbm::Solver(world, sizes.cells, lbm::Case::vortex, plain));
  report("faces", lbm::Solver(world, sizes.cells, lbm::Case::vortex, sent));
  const lbm::Lattice lattice = lbm::lattice_for(sizes.cells, {.halo = {1, 0, 0}});
  ListedSolver listed(world, lattice);
  report("index lists", listed);
#if RILL_BENCH_CUDA
  if (rill::default_device().name() == "cuda:0")
    return print("by hand",
                 time_by_hand(ListedSolver(world, lattice).populations().to_vector(), lattice, sizes, listed));
#endif
  std::printf("halo by hand: skipped, since it needs nvcc and cuda:0\n");
}

}  // namespace bench
