#include "array/function_task.hpp"

#include <algorithm>
#include <mutex>

#include "base/fork.hpp"
#include "base/settings.hpp"
#include "runtime/future_task.hpp"
#include "runtime/process.hpp"
#include "runtime/workers.hpp"
#include "trace/trace.hpp"

namespace rill::detail {
namespace {

class FunctionTask final : public FutureTask {
 public:
  FunctionTask(const Origin& origin, Runs runs, HostBody body)
      : FutureTask(origin), runs_(runs), body_(std::move(body)) {}

  /// Call with the windows locked, so that program order and the order of the arrays' uses agree.
  std::shared_ptr<FutureState> enqueue(HostAccess& access) {
    places_ = access.place(*this);
    access.put_on_stream(*this);
    // The bound on the backlog allows 1,024 functions, or 256 MiB of snapshots, or two snapshots of any size.
    const auto weight = static_cast<std::int64_t>(16 + access.staged_bytes() / (16 << 10));
    static std::mutex order_mutex;
    static auto& last_turn = *new std::shared_ptr<Task>;
    const std::lock_guard lock(order_mutex);
    if (runs_ == Runs::in_order) {
      turn_ = std::make_shared<Task>();
      if (const auto earlier = std::exchange(last_turn, turn_)) follow(*earlier);
    }
    return take_ticket(std::min(weight, Ticket::backlog_limit * 2 / 5));
  }

 private:
  void begin() override {
    if (runs_ >= Runs::as_a_copy && std::ranges::none_of(places_, &HostAccess::Placed::direct)) return begin_copy();
    // The worker waits for the device itself, so it wakes while the device works.
    (turn_ ? Workers::serial() : Workers::concurrent()).post([self = keep(this)] {
      self->run(self->acquire_on_host());
    });
  }

  void begin_copy() {
    constexpr std::int64_t small_bytes = 64 << 10;
    if (const FailurePtr failure = acquire()) return run(failure);
    const bool small =
        runs_ >= Runs::as_a_message ||
        places_[0].layout.shape.size() * static_cast<std::int64_t>(places_[0].element_bytes) <= small_bytes;
    watch_devices([self = keep(this), small](const FailurePtr& fault) {
      small ? self->run(fault) : Workers::concurrent().post([self, fault] { self->run(fault); });
    });
  }

  void run(FailurePtr failure) {
    Outcome outcome;
    if (!failure) {
      try {
        const HostFunctionScope scope(ticket());
        std::optional<TracedSpan> span;
        if (runs_ < Runs::as_a_copy) span.emplace(Activity::host_function, origin());
        outcome = body_(*this, places_);
      } catch (...) {
        failure = report_failure(std::current_exception(), origin());
      }
    }
    if (turn_) turn_->finish();
    if (runs_ == Runs::as_a_postcard) release(failure);
    if (!outcome.ends_with) return conclude(std::move(outcome.value), failure);
    outcome.ends_with->on_complete([self = keep(this), outside = outcome.ends_with] {
      self->conclude(outside->value(), inherit_failure(outside->failure(), self->origin()));
    });
  }

  void conclude(std::shared_ptr<void> value, const FailurePtr& failure) {
    if (failure && !writes()) report(failure);
    body_ = nullptr;
    end(std::move(value), failure);
  }

  const Runs runs_;
  HostBody body_;
  std::vector<HostAccess::Placed> places_;
  std::shared_ptr<Task> turn_;  ///< Finishes when the function has returned, which may be before the Op ends.
};

}  // namespace

std::shared_ptr<FutureState> post_body(HostAccess& access, Runs runs, HostBody body) {
  watch_for_forks();
  const bool sequential = settings().sequential;
  const auto task = std::make_shared<FunctionTask>(access.origin(), runs, std::move(body));
  access.lock();
  auto future = task->enqueue(access);
  access.post(task, runs >= Runs::as_a_copy);
  access.write_back();
  task->unblock();
  access.commit();
  // A function with no arrays has no window to do this for it.
  start_ready_tasks();
  if (sequential) settle();
  Ticket::throttle();
  return future;
}

}  // namespace rill::detail
