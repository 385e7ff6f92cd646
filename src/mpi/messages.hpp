#pragma once

#include "mpi/network.hpp"
#include "runtime/recording.hpp"

namespace rill::detail::net {

/// Who has an array that is sent.
enum class Owner : std::uint8_t {
  program,  ///< Which may write it while the message waits.
  message
};

State post_send(const NetworkPtr& network, Series series, Element element, const Handle& array, Owner owner, int to,
                const Origin& origin);
State post_receive(const NetworkPtr& network, Series series, Element element, const Handle& array, int from,
                   bool takes_fewer, const Origin& origin);
/// Takes the place of a send that cannot be made.
void post_failure(const NetworkPtr& network, Series series, const std::string& failure, int to, const Origin& origin);

}  // namespace rill::detail::net
