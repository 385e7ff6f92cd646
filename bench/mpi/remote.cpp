// The chain benchmark from rank 0: on its own device, and on the same one of rank 1.

#include <cstdio>
#include <numeric>

#include "benchmarks.hpp"

namespace bench {
namespace {

RILL_KERNEL(stir, (std::int64_t i, rill::View<std::uint32_t> out, std::uint32_t scalar),
            { out[i] = out[i] * 1664525U + scalar; });

}  // namespace

void remote(Sizes sizes) {
  constexpr int kernels = 1000;
  const std::vector<rill::Device> all = rill::mpi::all_devices().get();
  const auto far = std::ranges::find(all, "rank1/" + rill::default_device().name(), &rill::Device::name);
  if (rill::mpi::Communicator().size() < 2) throw std::invalid_argument("remote takes two ranks");
  if (rill::mpi::Communicator().rank() > 0) return;  // It serves until all have ended.
  std::vector<std::uint32_t> start(sizes.cells);
  std::iota(start.begin(), start.end(), 0);
  const auto measure = [&](rill::Device device) {
    auto array = rill::array(start, device);
    const double seconds = time_steps(
        sizes.steps,
        [&] {
          for (int at = 0; at < kernels; ++at) stir(rill::Range{sizes.cells}, array, 1U);
          rill::sync();
        },
        MPI_COMM_SELF);
    return std::pair(1e6 * seconds / kernels, array.to_vector());
  };
  const auto [here, expected] = measure(rill::default_device());
  const auto [there, result] = measure(*far);
  if (result != expected) throw std::runtime_error("the two devices' results differ");
  std::printf("chain: local %.3f us a kernel, remote %.3f, %.2fx the time\n", here, there, there / here);
}

}  // namespace bench
