#include "runtime/future_state.hpp"

#include "base/fork.hpp"
#include "runtime/activity.hpp"
#include "runtime/process.hpp"
#include "runtime/task.hpp"
#include "runtime/watch.hpp"

namespace rill::detail {
namespace {

const FutureState& checked(const FutureState* state) {
  refuse_in_forked_child();
  if (state == nullptr) throw Error("the future is empty: it was default-constructed or moved from");
  return *state;
}

void wait_quietly(const FutureState& state) {
  if (state.done()) return;
  if (const std::uint64_t own = HostFunctionScope::ticket(); own != 0 && state.ticket() >= own) {
    throw Error("a host function cannot wait for itself, or for an Op queued after it");
  }
  flush_all();
  wait_until([&] { return state.done(); });
}

}  // namespace

bool FutureState::complete(std::shared_ptr<void> value, FailurePtr failure) {
  std::vector<std::function<void()>> callbacks;
  {
    const std::lock_guard lock(mutex_);
    if (done_) return false;
    value_ = std::move(value);
    failure_ = std::move(failure);
    callbacks.swap(callbacks_);
    done_ = true;
  }
  wake_waiters();
  for (const auto& callback : callbacks) callback();
  return true;
}

void FutureState::on_complete(std::function<void()> callback) {
  std::unique_lock lock(mutex_);
  if (!done_) return callbacks_.push_back(std::move(callback));
  lock.unlock();
  callback();
}

bool is_ready(const FutureState* state) {
  if (checked(state).done()) return true;
  flush_all();
  poll_watches();
  return state->done();
}

void wait(const FutureState* state) {
  wait_quietly(checked(state));
  if (HostFunctionScope::ticket() == 0) throw_orphaned_failure();
}

void* wait_for_value(const FutureState* state) {
  wait_quietly(checked(state));
  if (state->failure()) state->failure()->raise();
  wait(state);
  return state->value().get();
}

bool is_shared(const std::shared_ptr<FutureState>& state) {
  return state.use_count() > 1 || state->value().use_count() > 1;
}

class PromiseState {
 public:
  PromiseState() = default;
  PromiseState(const PromiseState&) = delete;
  PromiseState& operator=(const PromiseState&) = delete;
  ~PromiseState() {
    if (future->done() || in_forked_child()) return;
    fulfil(nullptr, std::make_exception_ptr(Error("the promise was dropped before it was fulfilled")));
  }

  bool fulfil(std::shared_ptr<void> value, const std::exception_ptr& error) const {
    const Busy busy;
    const bool first =
        future->complete(std::move(value), error ? std::make_shared<Failure>(error, Origin{"Promise", {}}) : nullptr);
    start_ready_tasks();
    return first;
  }

  const std::shared_ptr<FutureState> future = std::make_shared<FutureState>();
};

std::shared_ptr<PromiseState> make_promise() { return std::make_shared<PromiseState>(); }

std::shared_ptr<FutureState> future_of(const PromiseState* promise) {
  if (promise == nullptr) throw Error("the promise was moved from");
  return promise->future;
}

void fulfil(PromiseState* promise, std::shared_ptr<void> value, const std::exception_ptr& failure) {
  checked(future_of(promise).get());
  if (!promise->fulfil(std::move(value), failure)) throw Error("the promise is already fulfilled");
}

}  // namespace rill::detail
