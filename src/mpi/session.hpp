#pragma once

#include <functional>

namespace rill::detail::net {

/// Has MPI_Finalize call it, after all messages have ended. Some Communicator must have been made.
void at_finalize(std::function<void()> action);

}  // namespace rill::detail::net
