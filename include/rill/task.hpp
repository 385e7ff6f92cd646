#pragma once

#include <coroutine>
#include <exception>
#include <memory>
#include <rill/future.hpp>
#include <utility>

namespace rill {
namespace detail {

std::shared_ptr<FutureState> coroutine_future(const PromiseState& promise);
void note_awaited(const PromiseState& promise, const std::shared_ptr<FutureState>& awaited);
/// Fails a coroutine's future. If nobody reads that, it is reported as a continuation's failure is.
void fail_coroutine(PromiseState* promise, const std::exception_ptr& error);

/// The frame is destroyed by the later of the coroutine's end and its Task's. It cannot go sooner: GCC counts the
/// frame's users, without atomics, until the call that started the coroutine has returned.
class CoroutineEnd {
 public:
  std::suspend_never initial_suspend() const noexcept { return {}; }
  auto final_suspend() noexcept {
    struct Finish : std::suspend_always {
      void await_suspend(std::coroutine_handle<> /*coroutine*/) const noexcept {
        CoroutineEnd taken = std::move(*end);
        taken.frame_ = nullptr;
        if (taken.error_) return fail_coroutine(taken.promise_.get(), taken.error_);
        fulfil(taken.promise_.get(), std::move(taken.value_), nullptr);
      }
      CoroutineEnd* end;
    };
    return Finish{{}, this};
  }
  void unhandled_exception() noexcept { error_ = std::current_exception(); }
  void rill_awaits(const std::shared_ptr<FutureState>& awaited) const { note_awaited(*promise_, awaited); }

 protected:
  std::shared_ptr<void> share(std::coroutine_handle<> coroutine) {
    // If the allocation throws, the frame is still the compiler's to destroy.
    const auto frame = std::make_shared<Frame>();
    frame->coroutine = coroutine;
    return frame_ = frame;
  }

  std::shared_ptr<PromiseState> promise_ = make_promise();
  std::shared_ptr<void> value_;

 private:
  struct Frame {
    ~Frame() { coroutine.destroy(); }
    std::coroutine_handle<> coroutine;
  };

  std::shared_ptr<void> frame_;
  std::exception_ptr error_;
};

template <class T>
struct CoroutineReturn : CoroutineEnd {
  void return_value(T value) { value_ = make_value<T>(std::move(value)); }
};
template <>
struct CoroutineReturn<void> : CoroutineEnd {
  void return_void() const noexcept {}
};

class JobQueue;

}  // namespace detail

/// The return type of a coroutine, and the future of its result. The coroutine starts at the call, on the caller's
/// thread, and runs to its end whether or not the Task is kept. Its locals are gone when the future ends; its
/// parameters last until the Task is gone too.
template <class T = void>
class Task : public Future<T> {
 public:
  struct promise_type : detail::CoroutineReturn<T> {
    Task get_return_object() {
      Task task(detail::coroutine_future(*this->promise_));
      task.frame_ = this->share(std::coroutine_handle<promise_type>::from_promise(*this));
      return task;
    }
  };

  using Future<T>::Future;

 private:
  std::shared_ptr<void> frame_;
};

/// Runs continuations and coroutines on a thread of the program's own. Jobs that are left when it is destroyed, or that
/// come later, are dropped: their continuations fail, and their coroutines stay suspended.
class RunLoop {
 public:
  RunLoop();
  RunLoop(const RunLoop&) = delete;
  RunLoop& operator=(const RunLoop&) = delete;
  ~RunLoop();

  Scheduler scheduler() const;

  /// Runs jobs on this thread until the future has ended, and returns what its get() does.
  template <class T>
  T run(Future<T> future) {
    run_until(future.state());
    return std::move(future).get();
  }

 private:
  void run_until(const std::shared_ptr<detail::FutureState>& state);

  std::shared_ptr<detail::JobQueue> jobs_;
};

}  // namespace rill
