// Of a thread's waiting fibers, one polls the devices between yields, and the others sleep. They wake in the order in
// which they began to wait, so a loop of fibers makes the same batch in each round. After a while with nothing new the
// polling fiber sleeps too, and the background thread takes over.
//
// A fiber may move to another thread whenever it is suspended, so each wait keeps the state that it began with.

#include "runtime/fibers.hpp"

#include <atomic>
#include <boost/intrusive/list.hpp>
#include <mutex>
#include <optional>

#include "runtime/activity.hpp"
#include "runtime/future_state.hpp"
#include "runtime/process.hpp"
#include "runtime/watch.hpp"

namespace rill::detail {
namespace {

/// Fibers that someone may have to wake.
class FiberList {
 public:
  /// A fiber's place in the list.
  class Member : public boost::intrusive::list_base_hook<> {
   public:
    Member(FiberList& list, Parker& fiber) : list_(list), fiber_(fiber) {
      const std::lock_guard lock(list.mutex_);
      list.fibers_.push_back(*this);
      ++list.size_;
    }
    Member(const Member&) = delete;
    Member& operator=(const Member&) = delete;
    ~Member() {
      const std::lock_guard lock(list_.mutex_);
      list_.fibers_.erase(list_.fibers_.iterator_to(*this));
      --list_.size_;
    }

   private:
    friend FiberList;

    FiberList& list_;
    Parker& fiber_;
  };

  /// Wakes up to `most` of those that still wait.
  void wake(std::size_t most) {
    if (size_ == 0) return;
    const std::lock_guard lock(mutex_);
    for (auto at = fibers_.begin(); at != fibers_.end() && most > 0; ++at) {
      if (at->fiber_.ended) continue;
      at->fiber_.unpark();
      --most;
    }
  }

 private:
  std::atomic<std::size_t> size_{0};
  std::mutex mutex_;  ///< Guards `fibers_`.
  boost::intrusive::list<Member> fibers_;
};

FiberList& waiting_for_anything() {
  static auto* const list = new FiberList;
  return *list;
}

struct FiberThread {
  std::atomic<bool> polling{false};
  std::atomic<bool> flush_wanted{false};
  FiberList sleeping;

  /// Returns false if it gave up for want of news.
  bool poll_until(const FiberHooks& hooks, const std::function<bool()>& over) {
    const Polling polls;
    bool watching = false;
    for (Deadline news = Deadline::clock::now(); Deadline::clock::now() - news < (watching ? poll_time : spin_time);) {
      const bool all_told = !delivering();
      hooks.yield();
      if (all_told && flush_if_wanted()) news = Deadline::clock::now();
      watching = poll_watches();
      if (over()) return true;
    }
    return false;
  }

  bool flush_if_wanted() { return flush_wanted && flush_wanted.exchange(false) && (flush_all(), true); }
};

[[gnu::tls_model("initial-exec")]] thread_local const FiberHooks* thread_hooks = nullptr;

/// Waits at the thread's exit come after the fiber library's own end.
struct FiberThreadOwner {
  ~FiberThreadOwner() { thread_hooks = nullptr; }
  std::shared_ptr<FiberThread> state = std::make_shared<FiberThread>();
};

/// Not inlined, since a compiler assumes that a function stays on one thread.
[[gnu::noinline]] std::shared_ptr<FiberThread> this_fiber_thread() {
  thread_local const FiberThreadOwner owner;
  return owner.state;
}

}  // namespace

void enable_fibers(const FiberHooks& hooks) {
  hooks.local();  // Starts the fiber library on this thread, so that it ends after the owner.
  this_fiber_thread();
  thread_hooks = &hooks;
}

[[gnu::noinline]] const FiberHooks* fiber_hooks() noexcept { return thread_hooks; }

bool wait_as_fiber(const std::function<bool()>& done, Deadline deadline, FutureState* future) {
  const FiberHooks& hooks = *fiber_hooks();
  const std::shared_ptr<FiberThread> thread = this_fiber_thread();
  const std::shared_ptr<Parker> fiber = hooks.make_parker();

  std::optional<FiberList::Member> listed;
  if (future == nullptr) {
    listed.emplace(waiting_for_anything(), *fiber);
  } else {
    auto wake = [fiber = fiber] {
      if (!fiber->ended.exchange(true)) fiber->unpark();
    };
    future->on_complete(std::move(wake), [&ended = fiber->ended] { return ended.load(); });
    thread->flush_wanted = true;
  }

  bool ended = false;
  const std::function<bool()> over = [&] { return (ended = done()) || is_past(deadline); };
  do {
    if (!thread->polling.exchange(true)) {
      const bool in_time = thread->poll_until(hooks, over);
      thread->polling = false;
      thread->flush_if_wanted();
      if (in_time) {
        thread->sleeping.wake(1);
        break;
      }
    }
    const FiberList::Member asleep(thread->sleeping, *fiber);
    if (!over()) fiber->park(deadline);
  } while (!over());
  fiber->ended = true;
  return ended;
}

void wake_fibers() { waiting_for_anything().wake(~std::size_t{0}); }

}  // namespace rill::detail
