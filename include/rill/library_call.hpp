#pragma once

// Calls of other libraries, such as cuFFT or Thrust, as Ops. <rill/cuda.hpp> has the form that takes a cudaStream_t.

#include <cstring>
#include <new>
#include <rill/foreign_stream.hpp>
#include <rill/host.hpp>
#include <span>

namespace rill {
namespace detail {

template <class F>
struct Capturable {
  F function;
};

template <class F>
inline constexpr bool is_capturable = false;
template <class F>
inline constexpr bool is_capturable<Capturable<F>> = true;

/// A function and its arguments, as bytes.
struct PackedCall {
  void (*run)(ForeignStream stream, const std::byte* bytes);
  std::span<const std::byte> bytes;
  std::vector<FoundView> views;
};

/// Returns false, and does nothing, if the arrays' device cannot capture.
bool post_capturable(const PackedCall& call, CallSite site);
std::shared_ptr<FutureState> post_library_call(std::unique_ptr<HostCall> call, CallSite site);
/// That of the call that this thread is running.
ForeignStream library_stream() noexcept;

template <class S>
S stream_as(ForeignStream stream) {
  if constexpr (std::is_pointer_v<S>) {
    if (stream == ForeignStream::none())
      throw DeviceError("the function takes a CUDA stream, but its arrays are not on a GPU");
    return reinterpret_cast<S>(stream.number());
  } else {
    return stream;
  }
}

template <class F, class Type>
struct LibraryFunction;

template <class F, class R, class S, class... P>
struct LibraryFunction<F, R(S, P...)> {
  static_assert(std::is_void_v<R>, "a library call returns nothing; have it throw if the library fails");

  void operator()(P... arguments) { function(stream_as<S>(library_stream()), static_cast<P&&>(arguments)...); }

  template <class... A>
  static void post(F callable, CallSite site, A&&... arguments) {
    using Bound = BoundHostCall<LibraryFunction, void(P...)>;
    post_library_call(Bound::bind({std::move(callable)}, false, "library_call", site, std::forward<A>(arguments)...),
                      site);
  }

  template <class... A>
  static void capture(const F& callable, CallSite site, A&&... arguments) {
    static_assert(
        std::is_trivially_copyable_v<F> &&
            ((ViewTraits<std::remove_cvref_t<P>>::value || std::is_trivially_copyable_v<std::remove_cvref_t<P>>) &&
             ...),
        "a capturable call is compared as bytes: it captures and takes only views, pointers and plain values");
    struct Pack {
      F function;
      std::tuple<std::remove_cvref_t<P>...> arguments;
    };
    const auto run = [](ForeignStream stream, const std::byte* packed) {
      alignas(Pack) std::byte copy[sizeof(Pack)];
      std::memcpy(copy, packed, sizeof(Pack));
      Pack& pack = *std::launder(reinterpret_cast<Pack*>(copy));
      std::apply([&](auto&... all) { pack.function(stream_as<S>(stream), static_cast<P&&>(all)...); }, pack.arguments);
    };
    alignas(Pack) std::byte bytes[sizeof(Pack)]{};
    std::unique_ptr<Pack, void (*)(Pack*)> pack(nullptr, [](Pack* made) { made->~Pack(); });
    PackedCall call{run, bytes, {}};
    {
      ViewListener listener;
      pack.reset(new (bytes) Pack{callable, std::tuple<std::remove_cvref_t<P>...>(arguments...)});
      call.views = listener.take();
    }
    if (!post_capturable(call, site)) post(callable, site, std::forward<A>(arguments)...);
  }

  F function;
};

}  // namespace detail

/// The caller's word that a library call may be captured into a graph, and replayed without being called: it only
/// queues work on its stream, and which work depends on nothing but its arguments and what it captured by value.
/// It is then called on whichever thread issues it, any number of times, and may not call Rill.
template <class F>
detail::Capturable<std::decay_t<F>> capturable(F&& function) {
  return {std::forward<F>(function)};
}

/// Queues `function(stream, arguments...)`, which is to queue its own work on that ForeignStream. Arrays go to views as
/// for on_host(), but those hold the device's addresses. It is called on one of Rill's threads, as soon as the work
/// that it depends on has been submitted; a device's library calls run one at a time, in program order. An exception
/// marks the arrays that it writes. On `cpu` there is no stream, and the function does its work itself.
template <class F, class A1 = detail::NoArgument, class A2 = detail::NoArgument, class A3 = detail::NoArgument,
          class A4 = detail::NoArgument, class A5 = detail::NoArgument, class A6 = detail::NoArgument,
          class A7 = detail::NoArgument, class A8 = detail::NoArgument>
void library_call(F function, A1&& a1 = {}, A2&& a2 = {}, A3&& a3 = {}, A4&& a4 = {}, A5&& a5 = {}, A6&& a6 = {},
                  A7&& a7 = {}, A8&& a8 = {}, CallSite site = CallSite::here()) {
  const auto post = [&]<class... A>(A&&... given) {
    if constexpr (detail::is_capturable<F>) {
      using G = decltype(function.function);
      detail::LibraryFunction<G, detail::Signature<G>>::capture(function.function, site, std::forward<A>(given)...);
    } else {
      detail::LibraryFunction<F, detail::Signature<F>>::post(std::move(function), site, std::forward<A>(given)...);
    }
  };
  detail::with_given(post, std::forward<A1>(a1), std::forward<A2>(a2), std::forward<A3>(a3), std::forward<A4>(a4),
                     std::forward<A5>(a5), std::forward<A6>(a6), std::forward<A7>(a7), std::forward<A8>(a8));
}

}  // namespace rill
