#pragma once

#include <exception>
#include <memory>
#include <rill/error.hpp>
#include <type_traits>
#include <utility>

namespace rill {
namespace detail {

class FutureState;

bool is_ready(const FutureState* state);
void wait(const FutureState* state);
/// Waits, and returns the value or throws the failure.
void* wait_for_value(const FutureState* state);
/// Whether another future has the same value.
bool is_shared(const std::shared_ptr<FutureState>& state);

/// The writing end of a future. Dropping it unfulfilled fails the future.
class PromiseState;

std::shared_ptr<PromiseState> make_promise();
std::shared_ptr<FutureState> future_of(const PromiseState* promise);
void fulfil(PromiseState* promise, std::shared_ptr<void> value, const std::exception_ptr& failure);

}  // namespace detail

/// The result of work that may not have ended. Copies share it, and any thread may use them.
/// Dropping a future neither waits for its work nor cancels it.
template <class T = void>
class Future {
 public:
  using value_type = T;

  /// A future of nothing; its members throw Error.
  Future() = default;
  explicit Future(std::shared_ptr<detail::FutureState> state) noexcept : state_(std::move(state)) {}

  /// Whether the work has ended, well or badly. Starts queued work, and does not wait.
  bool ready() const { return detail::is_ready(state_.get()); }

  /// Waits for the work to end. Does not throw its failure.
  void wait() const { detail::wait(state_.get()); }

  /// Waits, then returns the value or throws the failure, as often as it is called.
  decltype(auto) get() const& {
    [[maybe_unused]] const void* value = detail::wait_for_value(state_.get());
    if constexpr (!std::is_void_v<T>) return *static_cast<const T*>(value);
  }

  /// The last copy of a future gives its value away.
  T get() && {
    [[maybe_unused]] void* value = detail::wait_for_value(state_.get());
    if constexpr (!std::is_void_v<T>) {
      const auto state = std::move(state_);
      if constexpr (std::is_copy_constructible_v<T>) {
        if (detail::is_shared(state)) return *static_cast<const T*>(value);
      }
      return std::move(*static_cast<T*>(value));
    }
  }

  const std::shared_ptr<detail::FutureState>& state() const noexcept { return state_; }

 private:
  std::shared_ptr<detail::FutureState> state_;
};

/// A future that the program fulfils itself, once, from any thread. Copies share it.
/// If the last copy is dropped unfulfilled, the future fails with Error, so that nobody waits for ever.
template <class T = void>
class Promise {
 public:
  Future<T> future() const { return Future<T>(detail::future_of(state_.get())); }

  void set_value() const requires std::is_void_v<T> { detail::fulfil(state_.get(), nullptr, nullptr); }

  template <class U = T>
  void set_value(U&& value) const requires(!std::is_void_v<T>) {
    detail::fulfil(state_.get(), std::make_shared<T>(std::forward<U>(value)), nullptr);
  }

  void set_exception(const std::exception_ptr& failure) const {
    if (!failure) throw Error("Promise::set_exception: the exception pointer is null");
    detail::fulfil(state_.get(), nullptr, failure);
  }

 private:
  std::shared_ptr<detail::PromiseState> state_ = detail::make_promise();
};

}  // namespace rill
