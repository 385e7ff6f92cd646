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
  struct Result {
    std::shared_ptr<void> value;
    std::shared_ptr<FutureState> ends_with;
  };

  HostCall() = default;
  HostCall(const HostCall&) = delete;
  HostCall& operator=(const HostCall&) = delete;
  virtual ~HostCall() = default;
  virtual Result run() = 0;

  std::vector<FoundView> views;  ///< Those among the arguments.
  bool concurrent = false;
};

std::shared_ptr<FutureState> post(std::unique_ptr<HostCall> call, CallSite site);
void check_host_rank(const Handle& array, int rank, int position, CallSite site);

template <class F>
struct Concurrent {
  F function;
};

template <class F>
inline constexpr bool is_concurrent = false;

template <class F>
inline constexpr bool is_concurrent<Concurrent<F>> = true;

template <class R>
struct FutureOf : std::type_identity<Future<R>> {};

template <class T>
struct FutureOf<Future<T>> : std::type_identity<Future<T>> {};

template <class F, class Type>
class BoundHostCall;

template <class F, class R, class... P>
class BoundHostCall<F, R(P...)> final : public HostCall {
 public:
  using Value = std::remove_cvref_t<R>;
  using Returned = typename FutureOf<Value>::type;

  template <class... A>
  static Returned post(F function, bool concurrent, CallSite site, A&&... arguments) {
    static_assert(sizeof...(A) == sizeof...(P), "on_host needs one argument for each of the function's parameters");
    [[maybe_unused]] int position = 0;
    (check<std::remove_cvref_t<P>>(arguments, ++position, site), ...);
    auto call = std::make_unique<BoundHostCall>(std::move(function));
    {
      ViewListener listener;
      call->arguments_ = std::make_unique<Arguments>(std::forward<A>(arguments)...);
      call->views = listener.take();
    }
    call->concurrent = concurrent;
    return Returned(detail::post(std::move(call), site));
  }

  explicit BoundHostCall(F function) : function_(std::make_unique<F>(std::move(function))) {}

  Result run() override {
    // What it captured goes when it returns: a captured promise could otherwise keep its own Op from ever ending.
    const std::unique_ptr<F> function = std::move(function_);
    const auto call = [&](auto&... arguments) -> R { return (*function)(static_cast<P&&>(arguments)...); };
    if constexpr (std::is_void_v<R>) {
      std::apply(call, *arguments_);
      return {};
    } else if constexpr (std::is_same_v<Value, Returned>) {
      const Returned future = std::apply(call, *arguments_);
      if (!future.state()) throw Error("on_host: the function returned an empty future");
      return {nullptr, future.state()};
    } else {
      return {std::make_shared<Value>(std::apply(call, *arguments_)), nullptr};
    }
  }

 private:
  using Arguments = std::tuple<std::remove_cvref_t<P>...>;

  template <class Parameter, class A>
  static void check(const A& argument, int position, CallSite site) {
    if constexpr (ViewTraits<Parameter>::value && requires { argument.handle(); }) {
      check_host_rank(argument.handle(), ViewTraits<Parameter>::rank, position, site);
    }
  }

  std::unique_ptr<F> function_;
  std::unique_ptr<Arguments> arguments_;
};

struct NoArgument {};

template <class F, class... A>
auto post_host(F&& function, CallSite site, A&&... all) {
  constexpr std::size_t given = (0U + ... + (std::is_same_v<A, NoArgument> ? 0U : 1U));
  const auto arguments = std::forward_as_tuple(std::forward<A>(all)...);
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    const auto post = [&]<class G>(G callable, bool concurrent) {
      return BoundHostCall<G, Signature<G>>::post(
          std::move(callable), concurrent, site,
          static_cast<std::tuple_element_t<I, std::tuple<A&&...>>>(std::get<I>(arguments))...);
    };
    if constexpr (is_concurrent<std::decay_t<F>>) {
      return post(std::forward<F>(function).function, true);
    } else {
      return post(std::forward<F>(function), false);
    }
  }
  (std::make_index_sequence<given>{});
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
