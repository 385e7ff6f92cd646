#pragma once

#include <rill/view.hpp>
#include <type_traits>

namespace rill::detail {

template <class F>
struct SignatureOf : SignatureOf<decltype(&F::operator())> {};

template <class R, class... P, bool Noexcept>
struct SignatureOf<R (*)(P...) noexcept(Noexcept)> : std::type_identity<R(P...)> {};

template <class R, class C, class... P, bool Noexcept>
struct SignatureOf<R (C::*)(P...) noexcept(Noexcept)> : std::type_identity<R(P...)> {};

template <class R, class C, class... P, bool Noexcept>
struct SignatureOf<R (C::*)(P...) const noexcept(Noexcept)> : std::type_identity<R(P...)> {};

/// The function type of a callable that has only one; its parameters may not be `auto`.
template <class F>
using Signature = typename SignatureOf<std::decay_t<F>>::type;

template <class T>
struct ViewTraits : std::false_type {};

template <class T, int Rank, bool Overwritten>
struct ViewTraits<View<T, Rank, Overwritten>> : std::true_type {
  using Element = T;
  static constexpr int rank = Rank;
  static constexpr Mode written = Overwritten ? Mode::overwrite : Mode::update;
  static constexpr Mode mode = std::is_const_v<T> ? Mode::read : written;
};

}  // namespace rill::detail
