#pragma once

#include <rill/mpi/communicator.hpp>

namespace rill {
namespace detail::net {

struct ExchangeState;

void exchange(const std::shared_ptr<ExchangeState>& state, Element element, const Handle& from, const Handle& to,
              CallSite site);

}  // namespace detail::net

namespace mpi {

/// What one rank swaps with another, which must list it too, as indices of an array's first axis. Its k-th to send is
/// the other's k-th to receive.
struct Neighbour {
  int rank;
  std::vector<std::int64_t> send;
  std::vector<std::int64_t> receive;
};

/// The halo exchange of an unstructured mesh.
class Exchange {
 public:
  /// Collective. Throws ShapeError for a negative index, one that is received twice, or a neighbour that is not there
  /// or does not list this rank.
  Exchange(const Communicator& ranks, const std::vector<Neighbour>& neighbours, Device device = default_device(),
           CallSite site = CallSite::here());

  /// Queues the exchange. Each rank calls it in the same order among its exchanges and Grid calls. With two parts of
  /// one array, later work on `from` does not wait for the messages. It waits for the eighth exchange before it, so
  /// that a loop cannot queue without bound.
  template <detail::ArrayLike From, detail::ElementsOf<detail::ElementOf<From>> To>
  void operator()(const From& from, To&& to, CallSite site = CallSite::here()) const {
    detail::net::exchange(state_, detail::net::element_in<From>, from.handle(), to.writable_handle(), site);
  }

 private:
  std::shared_ptr<detail::net::ExchangeState> state_;
};

}  // namespace mpi
}  // namespace rill
