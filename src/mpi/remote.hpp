#pragma once

#include <rill/device.hpp>

#include "mpi/remote_link.hpp"

namespace rill::detail::net {

/// A back end that ships its commands over the link. `traits` are those of the device at its other end.
std::unique_ptr<Backend> make_remote(Link& link, DeviceInfo info, BackendTraits traits);

/// Serves the devices to the other ranks, on a thread of its own. Returns what stops it, once no more requests can
/// come.
std::function<void()> serve(MPI_Comm ranks, std::vector<Device> devices);

}  // namespace rill::detail::net
