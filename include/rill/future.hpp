#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <memory>
#include <rill/error.hpp>
#include <type_traits>
#include <utility>

namespace rill {

template <class T = void>
class Future;

/// Says where a continuation runs: it is handed a job, and must run it once. Rill calls it on one of its threads for
/// continuations. An empty one stands for Rill's own threads.
using Scheduler = std::function<void(std::function<void()>)>;

namespace detail {

class FutureState;

bool is_ready(FutureState* state);
/// The same, but it starts no work.
bool is_done(FutureState* state);
void wait(FutureState* state, CallSite site);
bool wait_for(FutureState* state, std::chrono::duration<double> time, CallSite site);
/// Waits, and returns the value or throws the failure.
void* wait_for_value(FutureState* state, CallSite site);
/// Whether another future has the same value.
bool is_shared(const std::shared_ptr<FutureState>& state);

/// The deleter of a value that cannot be copied. Several futures may share the value, and so learn that it is gone.
struct SoleValue {
  void operator()(void* value) const noexcept { destroy(value); }

  void (*destroy)(void*);
  bool is_taken = false;
};

template <class T, class From>
std::shared_ptr<void> make_value(From&& from) {
  if constexpr (std::is_copy_constructible_v<T>) {
    return std::make_shared<T>(std::forward<From>(from));
  } else {
    return {new T(std::forward<From>(from)), SoleValue{[](void* value) { delete static_cast<T*>(value); }}};
  }
}

/// What a host function or a continuation returned: a value, or a future to end with.
struct Outcome {
  std::shared_ptr<void> value;
  std::shared_ptr<FutureState> ends_with;
};

template <class R>
struct FutureOf : std::type_identity<Future<R>> {};
template <class R>
  requires std::is_base_of_v<Future<typename R::value_type>, R>
struct FutureOf<R> : std::type_identity<Future<typename R::value_type>> {};
/// The future of a function that returns an R.
template <class R>
using FutureFor = typename FutureOf<std::remove_cvref_t<R>>::type;

template <class Call, class R = std::remove_cvref_t<std::invoke_result_t<Call>>>
Outcome outcome_of(Call&& call) {
  if constexpr (std::is_void_v<R>) {
    call();
    return {};
  } else if constexpr (std::is_base_of_v<FutureFor<R>, R>) {
    const FutureFor<R> future = call();
    if (!future.state()) throw Error("the function returned an empty future");
    return {nullptr, future.state()};
  } else {
    return {make_value<R>(call()), nullptr};
  }
}

/// Runs `job` through the scheduler once the state is complete.
void schedule(const std::shared_ptr<FutureState>& state, Scheduler scheduler, std::function<void()> job);
/// The future of `next`, which runs once the state is complete: after a failure too, if `always`.
std::shared_ptr<FutureState> then(const std::shared_ptr<FutureState>& state, Scheduler scheduler, bool always,
                                  std::function<Outcome()> next, CallSite site);
/// Throws Error if it cannot be copied, and has been taken.
void* value_of(const FutureState& state, bool takes_it = false);

/// The value of a future that has ended well. The last copy gives it away, as any does if it cannot be copied.
template <class T>
T take_value(std::shared_ptr<FutureState> state) {
  T& value = *static_cast<T*>(value_of(*state, true));
  if constexpr (std::is_copy_constructible_v<T>) {
    if (is_shared(state)) return value;
  }
  return std::move(value);
}

template <class T>
class Awaiter;

/// The writing end of a future. Dropping it unfulfilled fails the future.
class PromiseState;

std::shared_ptr<PromiseState> make_promise();
std::shared_ptr<FutureState> future_of(const PromiseState* promise);
void fulfil(PromiseState* promise, std::shared_ptr<void> value, const std::exception_ptr& failure);

}  // namespace detail

/// The result of work that may not have ended. Copies share it, and any thread may use them.
/// Dropping a future neither waits for its work nor cancels it.
template <class T>
class Future {
 public:
  using value_type = T;

  /// A future of nothing; its members throw Error.
  Future() = default;
  explicit Future(std::shared_ptr<detail::FutureState> state) noexcept : state_(std::move(state)) {}

  /// Whether the work has ended, well or badly. Starts queued work, and does not wait.
  bool ready() const { return detail::is_ready(state_.get()); }

  /// Waits for the work to end. Does not throw its failure.
  void wait(CallSite site = CallSite::here()) const { detail::wait(state_.get(), site); }

  /// The same, for at most that long. Returns whether the work has ended.
  bool wait_for(std::chrono::duration<double> time, CallSite site = CallSite::here()) const {
    return detail::wait_for(state_.get(), time, site);
  }

  /// Waits, then returns the value or throws the failure, as often as it is called.
  decltype(auto) get(CallSite site = CallSite::here()) const& {
    [[maybe_unused]] const void* value = detail::wait_for_value(state_.get(), site);
    if constexpr (!std::is_void_v<T>) return *static_cast<const T*>(value);
  }

  /// The last copy of a future gives its value away.
  T get(CallSite site = CallSite::here()) && {
    detail::wait_for_value(state_.get(), site);
    if constexpr (!std::is_void_v<T>) return detail::take_value<T>(std::move(state_));
  }

  /// Calls `next` once the work has ended, never inside this call, and returns the future of its result. If that is a
  /// future itself, the two are one. `next` may call Rill.
  ///
  /// If `next` takes the value (nothing, for void), a failure skips it and passes on. If it takes the Future, it always
  /// runs. If the result fails and was dropped, the program's next wait throws.
  template <class F>
  auto then(F next, CallSite site = CallSite::here()) const {
    return then(Scheduler(), std::move(next), site);
  }
  template <class F>
  auto then(Scheduler scheduler, F next, CallSite site = CallSite::here()) const {
    constexpr bool takes_value = [] {
      if constexpr (std::is_void_v<T>) {
        return std::is_invocable_v<F&>;
      } else {
        return std::is_invocable_v<F&, const T&>;
      }
    }();
    auto call = [function = std::make_shared<F>(std::move(next)), state = state_]() mutable -> decltype(auto) {
      if constexpr (!takes_value) {
        return (*function)(Future(std::move(state)));
      } else if constexpr (std::is_void_v<T>) {
        return (*function)();
      } else {
        return (*function)(*static_cast<const T*>(detail::value_of(*state)));
      }
    };
    using Result = detail::FutureFor<decltype(call())>;
    auto run = [call = std::move(call)]() mutable { return detail::outcome_of(call); };
    return Result(detail::then(state_, std::move(scheduler), !takes_value, std::move(run), site));
  }

  /// In any coroutine, gives what get() gives. If it has to suspend, it resumes on one of Rill's threads.
  detail::Awaiter<T> operator co_await() const& { return {*this, {}}; }
  detail::Awaiter<T> operator co_await() && { return {std::move(*this), {}}; }
  /// `co_await future.on(scheduler)` always resumes through the scheduler.
  detail::Awaiter<T> on(Scheduler scheduler) const& { return {*this, std::move(scheduler)}; }
  detail::Awaiter<T> on(Scheduler scheduler) && { return {std::move(*this), std::move(scheduler)}; }

  const std::shared_ptr<detail::FutureState>& state() const& noexcept { return state_; }
  std::shared_ptr<detail::FutureState> state() && noexcept { return std::move(state_); }

 private:
  std::shared_ptr<detail::FutureState> state_;
};

template <class T>
class detail::Awaiter {
 public:
  Awaiter(Future<T> future, Scheduler scheduler) : future_(std::move(future)), scheduler_(std::move(scheduler)) {}

  bool await_ready() const { return is_done(future_.state().get()) && !scheduler_; }
  template <class Coroutine>
  void await_suspend(Coroutine coroutine) {
    if constexpr (requires { coroutine.promise().rill_awaits(future_.state()); })
      coroutine.promise().rill_awaits(future_.state());
    // The coroutine may go on, and destroy this, before the call returns.
    schedule(std::shared_ptr(future_.state()), std::move(scheduler_), [coroutine]() mutable { coroutine.resume(); });
  }
  T await_resume() { return std::move(future_).get(); }

 private:
  Future<T> future_;
  Scheduler scheduler_;
};

/// A future that the program fulfils itself, once, from any thread. Copies share it.
/// If the last copy is dropped unfulfilled, the future fails with Error, so that nobody waits for ever.
template <class T = void>
class Promise {
 public:
  Future<T> future() const { return Future<T>(detail::future_of(state_.get())); }

  void set_value() const
    requires std::is_void_v<T>
  {
    detail::fulfil(state_.get(), nullptr, nullptr);
  }

  template <class U = T>
  void set_value(U&& value) const
    requires(!std::is_void_v<T>)
  {
    detail::fulfil(state_.get(), detail::make_value<T>(std::forward<U>(value)), nullptr);
  }

  void set_exception(const std::exception_ptr& failure) const {
    if (!failure) throw Error("Promise::set_exception: the exception pointer is null");
    detail::fulfil(state_.get(), nullptr, failure);
  }

 private:
  std::shared_ptr<detail::PromiseState> state_ = detail::make_promise();
};

}  // namespace rill
