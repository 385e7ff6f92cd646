// Host access by the calling thread: reads, and HostViews.

#include <rill/detail/elements.hpp>

#include "array/checks.hpp"
#include "array/host_access.hpp"
#include "array/idle_copy.hpp"
#include "array/mailbox.hpp"
#include "array/raw_view.hpp"
#include "array/transfer.hpp"
#include "base/fork.hpp"
#include "runtime/loan_task.hpp"
#include "runtime/process.hpp"
#include "trace/trace.hpp"

namespace rill::detail {
namespace {

/// An array's elements, on the host and this thread's to use until the loan is destroyed.
class Loan {
 public:
  /// While a loan is `open`, the program's own code runs, and its conflicting calls throw.
  Loan(const Handle& array, Mode mode, bool open, const Origin& origin, bool direct = false)
      : access_(origin, false), task_(std::make_shared<LoanTask>(origin)), mode_(mode) {
    check_may_wait(origin);
    access_.add(array, mode, direct);
    access_.lock();
    placed_ = access_.place(*task_).front();
    access_.post(task_);
    task_->unblock();
    if (open && array.shape.size() > 0) (lent_ = Ref(Storage::of(array)))->set_lent(mode, true);
    access_.commit();
    task_->wait_for_turn(true);
    if (open) task_->leave_to_the_program();
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

  ~Loan() {
    if (in_forked_child()) return;
    task_->end(write_failure_);
    if (!lent_) return;
    const ScopeGuard plain({});
    access_.relock();
    lent_->set_lent(mode_, false);
    if (!task_->failure()) access_.write_back();
    access_.commit();
  }

  /// Throws what stands in the way.
  std::byte* address() const {
    task_->check();
    return placed_.address(*task_);
  }

  void copy_to(void* to) const {
    task_->check();
    copy_out(*task_, placed_, to);
  }

  void copy_from(const void* from) {
    if (task_->failure()) task_->failure()->raise();
    try {
      copy_in(*task_, placed_, from);
    } catch (const Error&) {
      write_failure_ = report_failure(std::current_exception(), task_->origin());
      write_failure_->raise();
    }
  }

  const HostAccess::Placed& placed() const { return placed_; }

 private:
  HostAccess access_;
  std::shared_ptr<LoanTask> task_;
  Mode mode_;
  HostAccess::Placed placed_;
  Ref<Storage> lent_;
  FailurePtr write_failure_;
};

}  // namespace

void read(const Handle& array, TakeRun take, void* context, const char* operation, CallSite site) {
  const TracedSpan span(Activity::wait, {operation, site});
  check_use(array, Mode::read, {operation, site});
  const Loan loan(array, Mode::read, false, {operation, site});
  const std::byte* first = loan.address();
  if (first == nullptr) return;
  for_each_run(loan.placed().layout, loan.placed().element_bytes,
               [&](std::size_t offset, std::int64_t count) { take(context, first + offset, count); });
}

void read_into(const Handle& array, void* to, std::size_t count, const char* operation, CallSite site) {
  check_count(array, count, {operation, site});
  const TracedSpan span(Activity::wait, {operation, site});
  check_use(array, Mode::read, {operation, site});
  if (count == 1 && read_by_mailbox(array, to, {operation, site})) return;
  if (count > 0 && read_if_at_rest(array, to, {operation, site})) return;
  check_may_wait({operation, site});
  Loan(packed_for_reading(array, site), Mode::read, false, {operation, site}, true).copy_to(to);
}

void write_directly(const Handle& array, const void* from, const Origin& origin) {
  Loan(array, Mode::overwrite, false, origin, true).copy_from(from);
}

std::shared_ptr<void> open_on_host(const Handle& array, const FoundView& view, CallSite site) {
  const Origin origin{view.mode == Mode::read ? "host_read" : "host_write", site};
  if (array.shape.rank() != view.rank) {
    fail<ShapeError>(origin, "the view has rank {}, but the array has shape {}; write {}<{}>()", view.rank,
                     describe(array.shape), origin.operation, array.shape.rank());
  }
  const TracedSpan span(Activity::wait, origin);
  auto loan = std::make_shared<Loan>(array, view.mode, true, origin);
  RawView(view.address, view.rank).describe(loan->placed().layout, reinterpret_cast<std::uintptr_t>(loan->address()));
  return loan;
}

}  // namespace rill::detail
