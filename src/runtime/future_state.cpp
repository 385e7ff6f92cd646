#include "runtime/future_state.hpp"

#include <algorithm>
#include <condition_variable>

#include "base/fork.hpp"
#include "base/sweep.hpp"
#include "runtime/activity.hpp"
#include "runtime/fibers.hpp"
#include "runtime/process.hpp"
#include "runtime/task.hpp"
#include "runtime/watch.hpp"
#include "runtime/workers.hpp"
#include "trace/trace.hpp"

namespace rill::detail {
namespace {

/// Returns whether it ended in time.
bool wait_quietly(FutureState& state, const Origin& origin, Deadline deadline = Deadline::max()) {
  if (state.done()) return true;
  const TracedSpan span(Activity::wait, origin);
  if (fiber_hooks() != nullptr) return wait_as_fiber([&] { return state.done(); }, deadline, &state);
  const std::uint64_t own = deadline == Deadline::max() ? HostFunctionScope::ticket() : 0;
  flush_all();
  if (own == 0)
    return poll_until([&] { return state.done() || is_past(deadline); }) ? state.done()
                                                                         : sleep_until_done(state, deadline);
  const auto wait = std::make_shared<HostWait>(own);
  state.warn(wait);
  wait_until([&] { return state.done() || wait->is_hopeless; });
  if (state.done()) return true;
  throw Error("a host function cannot wait for itself, or for an Op queued after it; return that future instead");
}

void throw_orphans_outside_host_functions() {
  if (HostFunctionScope::ticket() == 0) throw_orphaned_failure();
}

/// Callbacks that complete other futures add theirs here, so a long chain takes no stack.
[[gnu::tls_model("initial-exec")]] thread_local std::vector<std::move_only_function<void()>>* due_callbacks = nullptr;

}  // namespace

bool sleep_until_done(FutureState& state, Deadline deadline) {
  struct Sleeper {
    std::mutex mutex;
    std::condition_variable woken;
    std::atomic<bool> gone{false};
  };
  const auto sleeper = std::make_shared<Sleeper>();
  const auto wake = [sleeper] {
    const std::lock_guard lock(sleeper->mutex);
    sleeper->woken.notify_one();
  };
  state.on_complete(wake, [&gone = sleeper->gone] { return gone.load(); });
  std::unique_lock lock(sleeper->mutex);
  const bool ended = sleep_on(sleeper->woken, lock, deadline, [&] { return state.done(); });
  sleeper->gone = true;
  return ended;
}

FutureState& checked_future(FutureState* state) {
  refuse_in_forked_child();
  if (state == nullptr) throw Error("the future is empty: it was default-constructed or moved from");
  state->check_usable();
  return *state;
}

std::shared_ptr<FutureState> ended_future(FailurePtr failure) {
  auto future = std::make_shared<FutureState>();
  future->complete(nullptr, std::move(failure));
  return future;
}

std::shared_ptr<FutureState> in_background(const Origin& origin, std::function<std::shared_ptr<void>()> job,
                                           std::shared_ptr<FutureState> earlier) {
  watch_for_forks();
  const auto state = std::make_shared<FutureState>();
  auto future = FutureState::hand_out(state);
  auto run = [origin, state, job = std::move(job)] {
    try {
      state->complete(job(), nullptr);
    } catch (...) {
      state->complete_unmarked(nullptr,
                               std::make_shared<Failure>(with_origin(std::current_exception(), origin), origin));
    }
  };
  if (!earlier) earlier = ended_future();
  earlier->on_complete([run = std::move(run)] { Workers::builders().post(run); });
  return future;
}

std::shared_ptr<FutureState> FutureState::hand_out(std::shared_ptr<FutureState> state) {
  FutureState* const pointer = state.get();
  std::shared_ptr<FutureState> copy(pointer, [kept = std::move(state)](FutureState*) mutable { kept = nullptr; });
  pointer->copies_ = copy;
  return copy;
}

void FutureState::complete_unmarked(std::shared_ptr<void> value, const FailurePtr& failure) {
  if (failure) report_unmarked(failure, copies_, 0);
  complete_from_outside(*this, std::move(value), failure);
}

bool FutureState::complete(std::shared_ptr<void> value, FailurePtr failure) {
  Callbacks callbacks;
  {
    const std::lock_guard lock(mutex_);
    if (done_) return false;
    value_ = std::move(value);
    failure_ = std::move(failure);
    callbacks = std::exchange(callbacks_, {});
    done_ = true;
  }
  wake_waiters();
  if (callbacks.empty()) return true;
  if (due_callbacks != nullptr) {
    for (Callback& callback : callbacks) due_callbacks->push_back(std::move(callback.run));
    return true;
  }
  std::vector<std::move_only_function<void()>> due;
  due_callbacks = &due;
  for (Callback& callback : callbacks) std::exchange(callback.run, nullptr)();
  while (!due.empty()) {
    for (auto& callback : std::exchange(due, {})) std::exchange(callback, nullptr)();
  }
  due_callbacks = nullptr;
  return true;
}

void FutureState::on_complete(std::move_only_function<void()> callback, std::function<bool()> obsolete) {
  std::unique_lock lock(mutex_);
  if (done_) {
    lock.unlock();
    return callback();
  }
  const auto dropped = sweep_when_full(callbacks_, [](const Callback& old) { return old.obsolete && old.obsolete(); });
  callbacks_.push_back({std::move(callback), std::move(obsolete)});
  lock.unlock();
}

void FutureState::follow(std::span<const std::shared_ptr<FutureState>> others) {
  std::unique_lock lock(mutex_);
  followed_.assign(others.begin(), others.end());
  const auto waits = waits_;
  lock.unlock();
  for (const auto& entry : waits) {
    const auto wait = entry.lock();
    for (std::size_t at = 0; wait && at < others.size(); ++at) others[at]->warn(wait);
  }
}

void FutureState::warn(const std::shared_ptr<HostWait>& wait) {
  std::vector<std::weak_ptr<FutureState>> left;
  const auto visit = [&](FutureState& state) {
    const std::lock_guard lock(state.mutex_);
    std::erase_if(state.waits_, [](const auto& old) { return old.expired(); });
    if (state.done_ || std::ranges::contains(state.waits_, wait, &std::weak_ptr<HostWait>::lock)) return;
    if (state.ticket_ >= wait->ticket) wait->is_hopeless = true;
    state.waits_.push_back(wait);
    left.append_range(state.followed_);
  };
  for (visit(*this); !left.empty() && !wait->is_hopeless;) {
    const auto next = left.back().lock();
    left.pop_back();
    if (next) visit(*next);
  }
  if (wait->is_hopeless) wake_waiters();
}

std::shared_ptr<FutureState> FutureState::refused(const Error& error) {
  auto future = ended_future(std::make_shared<Failure>(std::make_exception_ptr(error), Origin{}));
  future->refuses_ = true;
  return future;
}

void FutureState::check_usable() const {
  if (refuses_) failure_->raise();
}

bool complete_from_outside(FutureState& future, std::shared_ptr<void> value, FailurePtr failure) {
  const Busy busy;
  const bool first = future.complete(std::move(value), std::move(failure));
  start_ready_tasks();
  return first;
}

bool is_done(FutureState* state) { return checked_future(state).done(); }

bool is_ready(FutureState* state) {
  if (is_done(state)) return true;
  flush_all();
  poll_watches();
  return state->done();
}

void wait(FutureState* state, CallSite site) {
  wait_quietly(checked_future(state), {"wait", site});
  throw_orphans_outside_host_functions();
}

bool wait_for(FutureState* state, std::chrono::duration<double> time, CallSite site) {
  const std::chrono::duration<double> century = std::chrono::years(100);
  const auto bounded = time.count() > 0 ? std::min(time, century) : time.zero();
  const bool ended = wait_quietly(checked_future(state), {"wait_for", site},
                                  Deadline::clock::now() + std::chrono::duration_cast<Deadline::duration>(bounded));
  throw_orphans_outside_host_functions();
  return ended;
}

void* wait_for_value(FutureState* state, CallSite site) {
  wait_quietly(checked_future(state), {"get", site});
  if (state->failure()) state->failure()->raise();
  throw_orphans_outside_host_functions();
  return value_of(*state);
}

void* value_of(const FutureState& state, bool takes_it) {
  auto* sole = std::get_deleter<SoleValue>(state.value());
  if (sole != nullptr &&
      (takes_it ? std::atomic_ref(sole->is_taken).exchange(true) : std::atomic_ref(sole->is_taken).load()))
    throw Error("the future's value cannot be copied, and another copy of the future has taken it");
  return state.value().get();
}

bool is_shared(const std::shared_ptr<FutureState>& state) {
  return state.use_count() > 1 || state->value().use_count() > 1;
}

}  // namespace rill::detail
