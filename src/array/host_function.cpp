#include <optional>
#include <rill/host.hpp>

#include "array/host_access.hpp"
#include "array/raw_view.hpp"
#include "base/fork.hpp"
#include "base/settings.hpp"
#include "runtime/activity.hpp"
#include "runtime/future_state.hpp"
#include "runtime/process.hpp"
#include "runtime/workers.hpp"

namespace rill::detail {
namespace {

/// What a host function runs: it is given its arrays' places, and may name a future for the Op to end with.
using Body = std::function<HostCall::Result(const HostTask&, const std::vector<HostAccess::Placed>&)>;

class FunctionTask final : public HostTask {
 public:
  FunctionTask(const Origin& origin, Body body) : HostTask(origin), body_(std::move(body)) {}

  /// Call with the windows locked, so that program order and the order of the arrays' uses agree.
  std::shared_ptr<FutureState> enqueue(HostAccess& access, bool concurrent) {
    places_ = access.place(*this);
    // The bound on the backlog allows 1,024 functions, or 256 MiB of snapshots, or two snapshots of any size.
    const auto weight = static_cast<std::int64_t>(16 + access.staged_bytes() / (16 << 10));
    static std::mutex order_mutex;
    static auto& last_turn = *new std::shared_ptr<Task>;
    const std::lock_guard lock(order_mutex);
    ticket_.emplace(std::min(weight, Ticket::backlog_limit * 2 / 5));
    if (!concurrent) {
      turn_ = std::make_shared<Task>();
      if (const auto earlier = std::exchange(last_turn, turn_)) follow(*earlier);
    }
    auto future = std::make_shared<FutureState>(ticket_->number());
    future_ = future;
    return future;
  }

 private:
  std::shared_ptr<FunctionTask> self() { return std::static_pointer_cast<FunctionTask>(shared_from_this()); }

  /// The worker waits for the device itself, so it wakes while the device works.
  void start() override {
    (turn_ ? Workers::serial() : Workers::concurrent()).post([task = self()] { task->run(); });
  }

  void run() {
    FailurePtr failure = acquire();
    if (!failure) failure = wait_for_devices();
    HostCall::Result result;
    if (!failure) {
      try {
        const HostFunctionScope scope(ticket_->number());
        result = body_(*this, places_);
      } catch (...) {
        failure = report_failure(std::current_exception(), origin());
      }
    }
    if (turn_) turn_->finish();
    if (!result.ends_with) return end(std::move(result.value), failure);
    result.ends_with->on_complete([task = self(), outside = result.ends_with] {
      // A promise's failure is the program's own until it fails an Op.
      FailurePtr cause = outside->failure();
      if (cause && outside->ticket() == 0) cause = report_failure(cause->error(), task->origin());
      task->end(outside->value(), cause);
    });
  }

  void end(std::shared_ptr<void> value, const FailurePtr& failure) {
    if (failure && !writes()) report_unmarked(failure, future_, ticket_->number());
    body_ = nullptr;
    release(failure);
    if (const auto future = future_.lock()) future->complete(std::move(value), failure);
    ticket_.reset();
  }

  Body body_;
  std::vector<HostAccess::Placed> places_;
  std::shared_ptr<Task> turn_;  ///< Finishes when the function has returned, which may be before the Op ends.
  std::optional<Ticket> ticket_;
  std::weak_ptr<FutureState> future_;
};

std::shared_ptr<FutureState> post(HostAccess& access, const Origin& origin, bool concurrent, Body body) {
  watch_for_forks();
  const bool sequential = settings().sequential;
  const auto task = std::make_shared<FunctionTask>(origin, std::move(body));
  access.lock();
  auto future = task->enqueue(access, concurrent);
  access.post(task);
  access.write_back();
  task->unblock();
  access.commit();
  // A function with no arrays has no window to do this for it.
  start_ready_tasks();
  if (sequential) settle();
  Ticket::throttle();
  return future;
}

}  // namespace

void check_host_rank(const Handle& array, int rank, int position, CallSite site) {
  if (array.shape.rank() == rank) return;
  fail<ShapeError>({"on_host", site}, "argument {} goes to a View of rank {}, but the array has shape {}; reshape it",
                   position + 1, rank, describe(array.shape));
}

std::shared_ptr<FutureState> post(std::unique_ptr<HostCall> call, CallSite site) {
  const Origin origin{"on_host", site};
  HostAccess access(origin, true);
  std::erase_if(call->views, [](const FoundView& view) { return !RawView(view.address, view.rank).owner().storage; });
  for (const FoundView& found : call->views) {
    const RawView view(found.address, found.rank);
    access.add(view.array(), found.mode);
    view.owner() = {};
  }
  const bool concurrent = call->concurrent;
  return post(access, origin, concurrent,
              [call = std::shared_ptr(std::move(call))](const HostTask& task, const auto& places) {
                for (std::size_t at = 0; at < places.size(); ++at) {
                  const auto address = reinterpret_cast<std::uintptr_t>(places[at].address(task));
                  RawView(call->views[at].address, call->views[at].rank).describe(places[at].layout, address);
                }
                return call->run();
              });
}

void copy_through_host(const Handle& from, const Handle& to, const Origin& origin) {
  HostAccess access(origin, false);
  access.add(from, Mode::read);
  Handle all_of_to = to;
  all_of_to.part = {};
  access.add(all_of_to, Mode::overwrite);
  post(access, origin, true, [](const HostTask& task, const std::vector<HostAccess::Placed>& places) {
    const std::size_t element_bytes = places[0].element_bytes;
    const std::byte* source = places[0].address(task);
    std::vector<std::byte> gathered;
    if (!region_of(places[0].layout, places[0].layout.shape, 0).contiguous()) {
      for_each_run(places[0].layout, element_bytes, [&](std::size_t offset, std::int64_t count) {
        gathered.insert(gathered.end(), source + offset, source + offset + count * element_bytes);
      });
      source = gathered.data();
    }
    for_each_run(places[1].layout, element_bytes, [&](std::size_t offset, std::int64_t count) {
      std::memcpy(places[1].address(task) + offset, source, count * element_bytes);
      source += count * element_bytes;
    });
    return HostCall::Result{};
  });
}

}  // namespace rill::detail
