// Futures that are made of other futures.

#include <algorithm>
#include <rill/when.hpp>

#include "runtime/continuations.hpp"
#include "runtime/future_state.hpp"

namespace rill::detail {
namespace {

/// One call of then(). If its scheduler drops it, its future fails.
class Continuation {
 public:
  Continuation(std::shared_ptr<FutureState> earlier, bool always, std::function<Outcome()> next, CallSite site)
      : result(std::make_shared<FutureState>(earlier->ticket())),
        earlier_(std::move(earlier)),
        always_(always),
        next_(std::move(next)),
        origin_{"then", site} {
    result->follow({&earlier_, 1});
  }
  Continuation(const Continuation&) = delete;
  Continuation& operator=(const Continuation&) = delete;
  ~Continuation() {
    if (next_) end_badly(std::make_exception_ptr(Error(describe(origin_) + ": the scheduler dropped the job")));
  }

  void run() {
    if (!next_) return;
    if (const FailurePtr failure = earlier_->failure(); failure && !always_) {
      // With its last copy gone, the failure would count as dropped before the result has taken it over.
      const auto failed = std::move(earlier_);
      next_ = nullptr;
      return result->complete_unmarked(nullptr, failure);
    }
    earlier_ = nullptr;
    Outcome outcome;
    try {
      outcome = std::exchange(next_, nullptr)();
    } catch (...) {
      return end_badly(std::current_exception());
    }
    if (!outcome.ends_with) return result->complete_unmarked(std::move(outcome.value), nullptr);
    result->follow({&outcome.ends_with, 1});
    outcome.ends_with->on_complete(
        [outer = result, inner = outcome.ends_with] { outer->complete_unmarked(inner->value(), inner->failure()); });
  }

  const std::shared_ptr<FutureState> result;

 private:
  void end_badly(const std::exception_ptr& error) {
    result->complete_unmarked(nullptr, std::make_shared<Failure>(error, origin_));
  }

  std::shared_ptr<FutureState> earlier_;
  bool always_;
  std::function<Outcome()> next_;
  Origin origin_;
};

void hand_over(const Scheduler& scheduler, std::function<void()> job) noexcept {
  try {
    scheduler(std::move(job));
  } catch (...) {
    report_failure(std::current_exception(), {"a scheduler", {}});
  }
}

}  // namespace

void schedule(const std::shared_ptr<FutureState>& state, Scheduler scheduler, std::function<void()> job) {
  if (!checked_future(state.get()).done() && scheduler) {
    // Once the scheduler's other jobs have queued their work, one of Rill's threads starts it all and polls for it.
    hand_over(scheduler, [] { post_continuation([] {}); });
  }
  // A scheduler may block, or run the job at once, which the thread that completes a future must not.
  if (scheduler)
    job = [scheduler = std::move(scheduler), own = std::move(job)]() mutable { hand_over(scheduler, std::move(own)); };
  state->on_complete([job = std::move(job)]() mutable { post_continuation(std::exchange(job, nullptr)); });
}

std::shared_ptr<FutureState> then(const std::shared_ptr<FutureState>& state, Scheduler scheduler, bool always,
                                  std::function<Outcome()> next, CallSite site) {
  checked_future(state.get());
  auto continuation = std::make_shared<Continuation>(state, always, std::move(next), site);
  std::shared_ptr<FutureState> result = FutureState::hand_out(continuation->result);
  schedule(state, std::move(scheduler), [continuation = std::move(continuation)] { continuation->run(); });
  return result;
}

std::shared_ptr<FutureState> join(FutureStates states) {
  struct Join {
    FutureStates states;
    std::atomic<std::size_t> left;
  };
  std::uint64_t ticket = 0;
  for (const auto& state : states) ticket = std::max(ticket, checked_future(state.get()).ticket());
  auto result = std::make_shared<FutureState>(ticket);
  result->follow(states);
  auto future = FutureState::hand_out(result);
  const auto all = std::make_shared<Join>();
  all->left = states.size() + 1;
  all->states = std::move(states);
  const auto arrive = [all, result] {
    if (--all->left > 0) return;
    // Those that failed stay until the result has taken their failure over.
    FutureStates failed = std::move(all->states);
    std::erase_if(failed, [](const auto& state) { return state->failure() == nullptr; });
    result->complete_unmarked(nullptr, failed.empty() ? nullptr : failed.front()->failure());
  };
  for (const auto& state : all->states) state->on_complete(arrive);
  arrive();
  return future;
}

std::shared_ptr<FutureState> first_of(const FutureStates& states, CallSite site) {
  if (states.empty()) fail<Error>({"when_any", site}, "there are no futures, so it would never end");
  std::uint64_t ticket = ~std::uint64_t{0};
  for (const auto& state : states) ticket = std::min(ticket, checked_future(state.get()).ticket());
  auto result = std::make_shared<FutureState>(ticket);
  for (std::size_t at = 0; at < states.size() && !result->done(); ++at) {
    states[at]->on_complete(
        [result, at] { complete_from_outside(*result, std::make_shared<std::size_t>(at), nullptr); },
        [&ended = *result] { return ended.done(); });
  }
  return result;
}

}  // namespace rill::detail
