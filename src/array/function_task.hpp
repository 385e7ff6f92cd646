#pragma once

#include <functional>
#include <rill/host.hpp>

#include "array/host_access.hpp"
#include "runtime/future_state.hpp"

namespace rill::detail {

enum class Runs : std::uint8_t {
  in_order,    ///< On one thread, after the others of this kind.
  concurrent,  ///< On a thread of its own.
  as_a_copy,   ///< It only moves bytes. It takes no thread until its devices are ready, and none at all if it is small.
  as_a_message,   ///< It only starts something, and so takes no thread.
  as_a_postcard,  ///< The same, and it is done with its arrays, which it only reads, when its body returns.
};

/// What a host task runs: it is given its arrays' places, and may name a future for the Op to end with.
using HostBody = std::function<Outcome(const HostTask&, const std::vector<HostAccess::Placed>&)>;

/// Queues the body on the arrays of `access`.
std::shared_ptr<FutureState> post_body(HostAccess& access, Runs runs, HostBody body);

/// While a graph is being recorded, gives it the call, to be passed to `queue` at each launch, and returns the stand-in
/// for its future. Otherwise returns null.
std::shared_ptr<FutureState> record_call(std::unique_ptr<HostCall>& call, const Origin& origin,
                                         std::shared_ptr<FutureState> (*queue)(std::unique_ptr<HostCall>, CallSite));

}  // namespace rill::detail
