#pragma once

#include <optional>

#include "runtime/activity.hpp"
#include "runtime/future_state.hpp"
#include "runtime/host_task.hpp"

namespace rill::detail {

/// A host task that sync() waits for, and that has a future.
class FutureTask : public HostTask {
 public:
  using HostTask::HostTask;

  /// Gives it its place in the backlog, and returns the program's future. Call it once, before posting.
  std::shared_ptr<FutureState> take_ticket(std::int64_t weight);
  /// The same for a future that the program has already, and that reports no failure of its own.
  void take_ticket_for(std::shared_ptr<FutureState> future);
  void abandon(const FailurePtr& fault) override;

 protected:
  /// Called once, with no lock held. It leads to end().
  virtual void begin() = 0;
  /// It is release(), and then these two.
  void end(std::shared_ptr<void> value, const FailurePtr& failure);
  void complete(std::shared_ptr<void> value, const FailurePtr& failure) {
    future_->complete(std::move(value), failure);
  }
  void give_up_ticket() noexcept { ticket_.reset(); }
  /// For a failure that marks no array.
  void report(const FailurePtr& failure) const { report_unmarked(failure, future_->copies(), ticket()); }
  std::uint64_t ticket() const { return ticket_->number(); }

  template <class Self>
  static std::shared_ptr<Self> keep(Self* self) {
    return std::static_pointer_cast<Self>(self->shared_from_this());
  }

 private:
  void start() final;

  std::atomic<bool> started_{false};
  std::optional<Ticket> ticket_;
  std::shared_ptr<FutureState> future_;
};

/// Holds back the Ops on what it claims until a future has ended. That future's failure becomes its own.
class GateTask final : public FutureTask {
 public:
  explicit GateTask(const Origin& origin) : FutureTask(origin) { block(); }

  /// Call it once, with no lock held.
  void open_with(const std::shared_ptr<FutureState>& key);
  /// Nothing is left to hold back, and sync() must not wait for the key.
  void abandon(const FailurePtr& fault) override;

 private:
  void begin() override;
  void open(const FailurePtr& failure);

  std::atomic<bool> is_shut_{true};
  FailurePtr failure_;
};

}  // namespace rill::detail
