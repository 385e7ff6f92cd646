#include "runtime/future_task.hpp"

namespace rill::detail {

std::shared_ptr<FutureState> FutureTask::take_ticket(std::int64_t weight) {
  ticket_.emplace(weight);
  future_ = std::make_shared<FutureState>(ticket());
  return FutureState::hand_out(future_);
}

void FutureTask::take_ticket_for(std::shared_ptr<FutureState> future) {
  ticket_.emplace(1);
  future_ = std::move(future);
}

void FutureTask::abandon(const FailurePtr& fault) {
  if (!started_.exchange(true)) complete_from_outside(*future_, nullptr, fault);
}

void FutureTask::start() {
  started_ = true;
  begin();
}

void FutureTask::end(std::shared_ptr<void> value, const FailurePtr& failure) {
  release(failure);
  complete(std::move(value), failure);
  give_up_ticket();
}

void GateTask::open_with(const std::shared_ptr<FutureState>& key) {
  key->on_complete([self = keep(this), key] { self->open(key->failure()); });
}

void GateTask::open(const FailurePtr& failure) {
  if (!is_shut_.exchange(false)) return;
  failure_ = inherit_failure(failure, origin());
  unblock();
}

void GateTask::abandon(const FailurePtr& fault) {
  FutureTask::abandon(fault);
  open(nullptr);
  start_ready_tasks();
}

void GateTask::begin() {
  if (failure_ && !writes()) report(failure_);
  end(nullptr, failure_);
}

}  // namespace rill::detail
