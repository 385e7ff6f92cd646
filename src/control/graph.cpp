#include <rill/graph.hpp>

#include "runtime/process.hpp"
#include "runtime/recording.hpp"

namespace rill {

Graph Device::record(const std::function<void()>& calls, CallSite site) const {
  detail::check_may_queue({"record", site});
  if (!calls) detail::fail<Error>({"record", site}, "the function is empty");
  auto recording = std::make_shared<detail::Recording>();
  const detail::ScopeGuard scope(detail::Scope{detail::current_scope().stream, false, recording.get()});
  calls();
  return Graph(std::move(recording));
}

Future<> Graph::launch(CallSite site) const {
  const detail::Origin origin{"launch", site};
  if (!recording_) detail::fail<Error>(origin, "the graph was moved from");
  Future<> future(detail::now_or_recorded(origin, [inner = recording_, origin] { return inner->launch(origin); }));
  if (detail::Recording* outer = detail::current_scope().recording) outer->use_all_of(*recording_);
  return future;
}

}  // namespace rill
