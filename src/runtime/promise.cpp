// The writing end of a future: a program's Promise, or a coroutine's.

#include <rill/task.hpp>

#include "base/fork.hpp"
#include "runtime/future_state.hpp"

namespace rill::detail {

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
    return complete_from_outside(*future, std::move(value),
                                 error ? std::make_shared<Failure>(error, Origin{"Promise", {}}) : nullptr);
  }

  const std::shared_ptr<FutureState> future = std::make_shared<FutureState>();
};

std::shared_ptr<PromiseState> make_promise() { return std::make_shared<PromiseState>(); }

std::shared_ptr<FutureState> future_of(const PromiseState* promise) {
  if (promise == nullptr) throw Error("the promise was moved from");
  return promise->future;
}

void fulfil(PromiseState* promise, std::shared_ptr<void> value, const std::exception_ptr& failure) {
  refuse_in_forked_child();
  future_of(promise);
  if (!promise->fulfil(std::move(value), failure)) throw Error("the promise is already fulfilled");
}

std::shared_ptr<FutureState> coroutine_future(const PromiseState& promise) {
  return FutureState::hand_out(promise.future);
}

void note_awaited(const PromiseState& promise, const std::shared_ptr<FutureState>& awaited) {
  promise.future->follow({&awaited, 1});
}

void fail_coroutine(PromiseState* promise, const std::exception_ptr& error) {
  promise->future->complete_unmarked(nullptr, std::make_shared<Failure>(error, Origin{"a coroutine", {}}));
}

}  // namespace rill::detail
