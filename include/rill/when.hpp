#pragma once

// Futures of several futures. None of these takes a thread while it waits.

#include <cstddef>
#include <memory>
#include <rill/future.hpp>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace rill {
namespace detail {

using FutureStates = std::vector<std::shared_ptr<FutureState>>;

/// Ends when all have, with the failure of the first in the list that has one.
std::shared_ptr<FutureState> join(FutureStates states);
std::shared_ptr<FutureState> first_of(const FutureStates& states, CallSite site);

template <class T>
FutureStates states_of(const std::vector<Future<T>>& futures) {
  FutureStates states;
  states.reserve(futures.size());
  for (const Future<T>& future : futures) states.push_back(future.state());
  return states;
}

template <class T>
auto value_or_monostate(Future<T>& future) {
  if constexpr (std::is_void_v<T>) {
    return std::monostate();
  } else {
    return take_value<T>(std::move(future).state());
  }
}

}  // namespace detail

/// Ends when all have ended. It gives a tuple of their values, with std::monostate for void, or nothing if all are
/// void. If any failed, it has the failure of the first of those.
template <class... T>
auto when_all(Future<T>... futures) {
  Future<> joined(detail::join({futures.state()...}));
  if constexpr ((std::is_void_v<T> && ...)) {
    return joined;
  } else {
    return joined.then(
        [... all = std::move(futures)]() mutable { return std::make_tuple(detail::value_or_monostate(all)...); });
  }
}

/// The same with a vector of the values.
template <class T>
auto when_all(std::vector<Future<T>> futures) {
  Future<> joined(detail::join(detail::states_of(futures)));
  if constexpr (std::is_void_v<T>) {
    return joined;
  } else {
    return joined.then([all = std::move(futures)]() mutable {
      std::vector<T> values;
      values.reserve(all.size());
      for (Future<T>& future : all) values.push_back(detail::value_or_monostate(future));
      return values;
    });
  }
}

/// Gives the place of the first to end, well or badly. Throws Error if there are none.
template <class T>
Future<std::size_t> when_any(const std::vector<Future<T>>& futures, CallSite site = CallSite::here()) {
  return Future<std::size_t>(detail::first_of(detail::states_of(futures), site));
}

template <class First, class... T>
Future<std::size_t> when_any(const Future<First>& first, const Future<T>&... others) {
  return Future<std::size_t>(detail::first_of({first.state(), others.state()...}, {}));
}

}  // namespace rill
