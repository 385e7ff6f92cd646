// Messages and collectives of arrays on the CPU, each waited for, beside MPI's own blocking calls.

#include <cstdio>
#include <numeric>

#include "benchmarks.hpp"

namespace bench {

void messages(Sizes sizes) {
  const rill::mpi::Communicator world;
  const int count = sizes.cells;
  const int next = (world.rank() + 1) % world.size();
  const int previous = (world.rank() + world.size() - 1) % world.size();
  std::vector<unsigned> sent(count);
  std::vector<unsigned> received(count);
  auto own = rill::array(sent, rill::Device("cpu"));
  auto other = rill::array(received, own.device());

  const auto compare = [&](const char* name, auto ours, auto theirs) {
    // Sums of sums soon wrap to 0, so the first step is the one to check.
    std::iota(sent.begin(), sent.end(), 7 * world.rank() + 1);
    own.copy_from(sent);
    ours();
    theirs();
    if (own.to_vector() != sent || other.to_vector() != received)
      throw std::runtime_error("the two sides' results differ");
    const double with_rill = time_steps(sizes.steps, ours);
    const double by_hand = time_steps(sizes.steps, theirs);
    if (world.rank() > 0) return;
    std::printf("%s of %d words on %d ranks: rill %.1f us, by hand %.1f, %.2fx\n", name, count, world.size(),
                1e6 * with_rill, 1e6 * by_hand, by_hand / with_rill);
  };
  compare(
      "ring",
      [&] {
        const rill::Future<> sending = world.send(own, next);
        world.receive(other, previous).get();
        sending.get();
      },
      [&] {
        MPI_Sendrecv(sent.data(), count, MPI_UNSIGNED, next, 0, received.data(), count, MPI_UNSIGNED, previous, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      });
  compare(
      "all_reduce", [&] { world.all_reduce(own).get(); },
      [&] { MPI_Allreduce(MPI_IN_PLACE, sent.data(), count, MPI_UNSIGNED, MPI_SUM, MPI_COMM_WORLD); });
  compare(
      "broadcast", [&] { world.broadcast(other, 0).get(); },
      [&] { MPI_Bcast(received.data(), count, MPI_UNSIGNED, 0, MPI_COMM_WORLD); });
  received.assign(world.rank() == 0 ? sent.size() * world.size() : 0, 0);
  other = rill::array(received, own.device());
  compare(
      "gather", [&] { world.gather(own, other, 0).get(); },
      [&] { MPI_Gather(sent.data(), count, MPI_UNSIGNED, received.data(), count, MPI_UNSIGNED, 0, MPI_COMM_WORLD); });
}

}  // namespace bench
