#pragma once

#include <memory>
#include <rill/detail/signature.hpp>
#include <rill/future.hpp>
#include <rill/view.hpp>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace rill {
namespace detail {

/// A host function with its arguments.
class HostCall {
 public:
  HostCall() = default;
  HostCall(const HostCall&) = delete;
  HostCall& operator=(const HostCall&) = delete;
  virtual ~HostCall() = default;
  virtual Outcome run() = 0;
  /// For a launch of a graph: the same function with a copy of the arguments. Null if they cannot be copied.
  virtual std::unique_ptr<HostCall> clone() const = 0;

  std::vector<FoundView> views;  ///< Those among the arguments.
  bool concurrent = false;
};

std::shared_ptr<FutureState> post(std::unique_ptr<HostCall> call, CallSite site);
void check_host_rank(const Handle& array, int rank, int position, const char* operation, CallSite site);

template <class F>
struct Concurrent {
  F function;
};

template <class F>
inline constexpr bool is_concurrent = false;

template <class F>
inline constexpr bool is_concurrent<Concurrent<F>> = true;

template <class F, class Type>
class BoundHostCall;

template <class F, class R, class... P>
class BoundHostCall<F, R(P...)> final : public HostCall {
 public:
  using Returned = FutureFor<R>;

  template <class... A>
  static std::unique_ptr<HostCall> bind(F function, bool concurrent, [[maybe_unused]] const char* operation,
                                        [[maybe_unused]] CallSite site, A&&... arguments) {
    static_assert(sizeof...(A) == sizeof...(P), "the call needs one argument for each of the function's parameters");
    [[maybe_unused]] int position = 0;
    (check<std::remove_cvref_t<P>>(arguments, ++position, operation, site), ...);
    return make(std::make_shared<F>(std::move(function)), concurrent, std::forward<A>(arguments)...);
  }

  Outcome run() override {
    // What it captured goes when it returns: a captured promise could otherwise keep its own Op from ever ending.
    const std::shared_ptr<F> function = std::move(function_);
    const auto call = [&](auto&... arguments) -> R { return (*function)(static_cast<P&&>(arguments)...); };
    return outcome_of([&]() -> R { return std::apply(call, *arguments_); });
  }

  std::unique_ptr<HostCall> clone() const override {
    if constexpr (std::is_copy_constructible_v<Arguments>) {
      return std::apply([this](const auto&... all) { return make(function_, concurrent, all...); }, *arguments_);
    } else {
      return nullptr;
    }
  }

 private:
  using Arguments = std::tuple<std::remove_cvref_t<P>...>;

  template <class... A>
  static std::unique_ptr<HostCall> make(std::shared_ptr<F> function, bool concurrent, A&&... arguments) {
    auto call = std::make_unique<BoundHostCall>();
    call->function_ = std::move(function);
    call->concurrent = concurrent;
    ViewListener listener;
    call->arguments_ = std::make_unique<Arguments>(std::forward<A>(arguments)...);
    call->views = listener.take();
    return call;
  }

  template <class Parameter, class A>
  static void check(const A& argument, int position, const char* operation, CallSite site) {
    if constexpr (ViewTraits<Parameter>::value && requires { argument.handle(); }) {
      check_host_rank(argument.handle(), ViewTraits<Parameter>::rank, position, operation, site);
    }
  }

  std::shared_ptr<F> function_;
  std::unique_ptr<Arguments> arguments_;
};

struct NoArgument {};

/// Calls `take` with the arguments that are not NoArgument. Only a fixed list can end in a default CallSite.
template <class Take, class... A>
auto with_given(Take take, A&&... all) {
  constexpr std::size_t given = (0U + ... + (std::is_same_v<A, NoArgument> ? 0U : 1U));
  const auto arguments = std::forward_as_tuple(std::forward<A>(all)...);
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return take(static_cast<std::tuple_element_t<I, std::tuple<A&&...>>>(std::get<I>(arguments))...);
  }(std::make_index_sequence<given>{});
}

template <class F, class... A>
auto post_host(F&& function, CallSite site, A&&... all) {
  const auto post = [&]<class G>(G callable, bool concurrent) {
    using Bound = BoundHostCall<G, Signature<G>>;
    const auto bind = [&]<class... Given>(Given&&... given) {
      return Bound::bind(std::move(callable), concurrent, "on_host", site, std::forward<Given>(given)...);
    };
    return typename Bound::Returned(detail::post(with_given(bind, std::forward<A>(all)...), site));
  };
  if constexpr (is_concurrent<std::decay_t<F>>) {
    return post(std::forward<F>(function).function, true);
  } else {
    return post(std::forward<F>(function), false);
  }
}

}  // namespace detail

/// Marks a host function as free to run beside other host functions, as soon as its arrays are ready.
template <class F>
detail::Concurrent<std::decay_t<F>> concurrent(F&& function) {
  return {std::forward<F>(function)};
}

/// Queues `function(arguments...)` on one of Rill's threads, and returns the future of its result.
///
/// An array or slice goes to a `View` parameter, whose constness gives the access; other arguments, structs of views
/// among them, are copied at the call. Host functions run one at a time, in program order, unless marked
/// concurrent(). They may not queue Ops. An exception marks the arrays that the function writes.
///
/// If the function returns a Future, the Op ends when that future does, and its views stay valid until then.
/// That is how a message or another outside event takes part in the dependencies.
template <class F, class A1 = detail::NoArgument, class A2 = detail::NoArgument, class A3 = detail::NoArgument,
          class A4 = detail::NoArgument, class A5 = detail::NoArgument, class A6 = detail::NoArgument,
          class A7 = detail::NoArgument, class A8 = detail::NoArgument>
auto on_host(F&& function, A1&& a1 = {}, A2&& a2 = {}, A3&& a3 = {}, A4&& a4 = {}, A5&& a5 = {}, A6&& a6 = {},
             A7&& a7 = {}, A8&& a8 = {}, CallSite site = CallSite::here()) {
  return detail::post_host(std::forward<F>(function), site, std::forward<A1>(a1), std::forward<A2>(a2),
                           std::forward<A3>(a3), std::forward<A4>(a4), std::forward<A5>(a5), std::forward<A6>(a6),
                           std::forward<A7>(a7), std::forward<A8>(a8));
}

}  // namespace rill
