#include <fmt/format.h>

#include <deque>
#include <numeric>
#include <rill/mpi/communicator.hpp>

#include "mpi/progress.hpp"
#include "mpi/remote.hpp"
#include "mpi/session.hpp"
#include "runtime/engine.hpp"
#include "runtime/process.hpp"

namespace rill {
namespace detail::net {
namespace {

/// Each rank's packet, one after another.
Packet gather_packets(MPI_Comm ranks, int count, Packet own) {
  const int size_bytes = static_cast<int>(own.size_bytes());
  std::vector<int> sizes(count);
  std::vector<int> starts(count);
  check(MPI_Allgather(&size_bytes, 1, MPI_INT, sizes.data(), 1, MPI_INT, ranks), "listing the devices");
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  Packet all(starts.back() + sizes.back());
  check(MPI_Allgatherv(own.data(), size_bytes, MPI_BYTE, all.data(), sizes.data(), starts.data(), MPI_BYTE, ranks),
        "listing the devices");
  return all;
}

std::vector<Device> join_all(const mpi::Communicator& world) {
  std::vector<Device> own;
  try {
    own = devices();
    if (!std::ranges::contains(own, default_device())) own.insert(own.begin(), default_device());
  } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): the others wait, and its own calls will say why.
  }
  Packet packet;
  packet.put(own.size());
  for (const Device& device : own) {
    const auto& [name, memory_bytes, processors, major, minor, platform] = device.info();
    packet.put(device.name(), name, memory_bytes, processors, major, minor, platform,
               device.engine().backend().traits());
  }
  MPI_Comm ranks = MPI_COMM_NULL;
  check(MPI_Comm_dup(MPI_COMM_WORLD, &ranks), "listing the devices");
  packet = gather_packets(ranks, world.size(), std::move(packet));

  auto& links = *new std::deque<Link>;
  std::vector<Device> all;
  for (int rank = 0; rank < world.size(); ++rank) {
    for (int place = 0, count = static_cast<int>(packet.take<std::size_t>()); place < count; ++place) {
      std::string there;
      DeviceInfo info;
      BackendTraits traits;
      auto& [name, memory_bytes, processors, major, minor, platform] = info;
      packet.take(there, name, memory_bytes, processors, major, minor, platform, traits);
      if (rank == world.rank()) {
        all.push_back(own[place]);
        continue;
      }
      auto backend = make_remote(links.emplace_back(ranks, rank, place), std::move(info), traits);
      all.emplace_back(
          add_engine(std::make_unique<Engine>(fmt::format("rank{}/{}", rank, there), "remote", std::move(backend), 1)));
    }
  }
  at_finalize([ranks, &links, stop = serve(ranks, own)] {
    for (Link& link : links) link.close();
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(ranks, &request);
    for (const Backoff backoff; !test(request);) backoff.pause();
    stop();
  });
  return all;
}

}  // namespace
}  // namespace detail::net

Future<std::vector<Device>> mpi::all_devices(CallSite site) {
  const Communicator world(MPI_COMM_WORLD, site);
  static const auto& all = *new std::vector<Device>(detail::net::join_all(world));
  const Promise<std::vector<Device>> promise;
  promise.set_value(all);
  return promise.future();
}

}  // namespace rill
