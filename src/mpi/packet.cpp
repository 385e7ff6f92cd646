#include "mpi/packet.hpp"

#include "mpi/progress.hpp"

namespace rill::detail::net {

std::optional<std::pair<int, Packet>> Packet::receive(MPI_Comm ranks, int from, int tag) {
  int found = 0;
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Status status;
  check(MPI_Improbe(from, tag, ranks, &found, &message, &status), "a remote device's message");
  if (found == 0) return std::nullopt;
  int size_bytes = 0;
  MPI_Get_count(&status, MPI_BYTE, &size_bytes);
  Packet packet(size_bytes);
  check(MPI_Mrecv(packet.data(), size_bytes, MPI_BYTE, &message, MPI_STATUS_IGNORE), "a remote device's message");
  return std::pair(status.MPI_SOURCE, std::move(packet));
}

}  // namespace rill::detail::net
