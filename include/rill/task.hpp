#pragma once

#include <coroutine>
#include <exception>
#include <memory>
#include <rill/future.hpp>
#include <utility>

namespace rill {
namespace detail {

std::shared_ptr<FutureState> coroutine_future(const PromiseState& promise);
/// Fails a coroutine's future. If nobody reads that, it is reported as a continuation's failure is.
void fail_coroutine(PromiseState* promise, const std::exception_ptr& error);

/// Its future ends after the coroutine's locals and parameters are gone, so that a waiter may free what they used.
class CoroutineEnd {
 public:
  std::suspend_never initial_suspend() const noexcept { return {}; }
  auto final_suspend() noexcept {
    struct Finish : std::suspend_always {
      void await_suspend(std::coroutine_handle<> coroutine) const noexcept {
        CoroutineEnd taken = std::move(*end);
        coroutine.destroy();
        if (taken.error_) return fail_coroutine(taken.promise_.get(), taken.error_);
        fulfil(taken.promise_.get(), std::move(taken.value_), nullptr);
      }
      CoroutineEnd* end;
    };
    return Finish{{}, this};
  }
  void unhandled_exception() noexcept { error_ = std::current_exception(); }

 protected:
  std::shared_ptr<PromiseState> promise_ = make_promise();
  std::shared_ptr<void> value_;

 private:
  std::exception_ptr error_;
};

template <class T>
struct CoroutineReturn : CoroutineEnd {
  void return_value(T value) { value_ = std::make_shared<T>(std::move(value)); }
};
template <>
struct CoroutineReturn<void> : CoroutineEnd {
  void return_void() const noexcept {}
};

class JobQueue;

}  // namespace detail

/// The return type of a coroutine, and the future of its result. The coroutine starts at the call, on the caller's
/// thread, and runs to its end whether or not the Task is kept.
template <class T = void>
class Task : public Future<T> {
 public:
  struct promise_type : detail::CoroutineReturn<T> {
    Task get_return_object() const { return Task(detail::coroutine_future(*this->promise_)); }
  };

  using Future<T>::Future;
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
