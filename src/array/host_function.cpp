#include <rill/host.hpp>

#include "array/function_task.hpp"
#include "array/raw_view.hpp"
#include "runtime/process.hpp"
#include "runtime/recording.hpp"

namespace rill::detail {

void check_host_rank(const Handle& array, int rank, int position, const char* operation, CallSite site) {
  if (array.shape.rank() == rank) return;
  fail<ShapeError>({operation, site}, "argument {} goes to a View of rank {}, but the array has shape {}; reshape it",
                   position + 1, rank, describe(array.shape));
}

std::shared_ptr<FutureState> record_call(std::unique_ptr<HostCall>& call, const Origin& origin,
                                         std::shared_ptr<FutureState> (*queue)(std::unique_ptr<HostCall>, CallSite)) {
  std::erase_if(call->views, [](const FoundView& view) { return !RawView(view.address, view.rank).owner().storage; });
  Recording* recording = current_scope().recording;
  if (recording == nullptr) return nullptr;
  check_may_queue(origin);
  if (!call->clone())
    fail<Error>(origin, "a graph copies the arguments for each launch, but one cannot be copied; capture it");
  const std::shared_ptr<const HostCall> model = std::move(call);
  auto future = recording->add_call(origin, [model, queue, site = origin.site] { return queue(model->clone(), site); });
  for (const FoundView& view : model->views) {
    const Handle array = RawView(view.address, view.rank).array();
    if (array.shape.size() > 0) recording->use(*Storage::of(array), view.mode);
  }
  return future;
}

std::shared_ptr<FutureState> post(std::unique_ptr<HostCall> call, CallSite site) {
  const Origin origin{"on_host", site};
  if (auto recorded = record_call(call, origin, &post)) return recorded;
  HostAccess access(origin, true);
  for (const FoundView& found : call->views) {
    const RawView view(found.address, found.rank);
    access.add(view.array(), found.mode);
    view.owner() = {};
  }
  const Runs runs = call->concurrent ? Runs::concurrent : Runs::in_order;
  return post_body(access, runs, [call = std::shared_ptr(std::move(call))](const HostTask& task, const auto& places) {
    for (std::size_t at = 0; at < places.size(); ++at) {
      const auto address = reinterpret_cast<std::uintptr_t>(places[at].address(task));
      RawView(call->views[at].address, call->views[at].rank).describe(places[at].layout, address);
    }
    return call->run();
  });
}

}  // namespace rill::detail
