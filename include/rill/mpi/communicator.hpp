#pragma once

#include <mpi.h>

#include <rill/array.hpp>
#include <rill/detail/number.hpp>
#include <rill/future.hpp>
#include <vector>

namespace rill {
namespace mpi {

/// A message that does not fit its receive, a failure on another rank, or a rank that has ended without its part.
class MessageError : public Error {
 public:
  using Error::Error;
};

enum class Reduce : std::uint8_t { sum, prod, min, max };

}  // namespace mpi

namespace detail::net {

class Network;

/// What the two sides of a message must agree in: a number's kind and size, or a struct's size.
struct Element {
  enum class Class : std::uint8_t { boolean, natural, integer, real, complex, record };

  Class kind;
  std::uint32_t size_bytes;

  template <class T>
  static constexpr Element of() {
    return {std::is_same_v<T, bool> ? Class::boolean
            : std::is_integral_v<T> ? (std::is_signed_v<T> ? Class::integer : Class::natural)
            : Real<T>               ? Class::real
            : Complex<T>            ? Class::complex
                                    : Class::record,
            sizeof(T)};
  }

  friend bool operator==(Element, Element) = default;
};

template <class A>
inline constexpr Element element_in = Element::of<ElementOf<A>>();

using State = std::shared_ptr<FutureState>;
using NetworkPtr = std::shared_ptr<Network>;

State send(const NetworkPtr& network, Element element, const Handle& array, int to, CallSite site);
State receive(const NetworkPtr& network, Element element, const Handle& array, int from, bool takes_fewer,
              CallSite site);
State all_reduce(const NetworkPtr& network, Element element, const Handle& array, mpi::Reduce how, CallSite site);
State broadcast(const NetworkPtr& network, Element element, const Handle& array, int root, CallSite site);
State gather(const NetworkPtr& network, Element element, const Handle& from, const Handle& to, int root, CallSite site);

}  // namespace detail::net

namespace mpi {

/// Drains Rill's work, and ends its use of MPI. Collective. MPI_Finalize does that too, but by then some MPIs serve
/// only one thread. So a program with no Session calls this just before.
void finish();

/// Starts MPI with MPI_THREAD_MULTIPLE, and ends it after finish(). A program may do both itself.
class Session {
 public:
  Session(int& argc, char**& argv);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();
};

/// Messages as Ops: each call only posts one, which waits for the work on its array, and holds back only what depends
/// on it. Messages between two ranks match in the order of the calls. Collectives start in that order, which all ranks
/// share.
///
/// An array or slice may have any strides, and be on any device. If it carries a failure, the other side gets a
/// MessageError. That marks what it receives into, as a message of another type or size does.
class Communicator {
 public:
  /// The first one for an MPI communicator is collective; later ones and copies share its order. They all serve until
  /// that communicator is freed. Throws SettingError unless MPI runs with MPI_THREAD_MULTIPLE.
  Communicator(MPI_Comm ranks = MPI_COMM_WORLD, CallSite site = CallSite::here());

  int rank() const noexcept;
  int size() const noexcept;

  /// Later Ops may change the array at once.
  template <detail::ArrayLike A>
  Future<> send(const A& array, int to, CallSite site = CallSite::here()) const {
    return Future<>(detail::net::send(network_, detail::net::element_in<A>, array.handle(), to, site));
  }

  /// Takes as many elements as the array has, in row-major order.
  template <detail::ArrayLike A>
  Future<> receive(A&& array, int from, CallSite site = CallSite::here()) const {
    return Future<>(
        detail::net::receive(network_, detail::net::element_in<A>, array.writable_handle(), from, false, site));
  }

  /// The same for up to that many, and gives their number. The other elements are kept.
  template <detail::ArrayLike A>
  Future<std::int64_t> receive_up_to(A&& array, int from, CallSite site = CallSite::here()) const {
    return Future<std::int64_t>(
        detail::net::receive(network_, detail::net::element_in<A>, array.writable_handle(), from, true, site));
  }

  /// Replaces each element by the result over all ranks.
  template <detail::NumberArray A>
  Future<> all_reduce(A&& array, Reduce how = Reduce::sum, CallSite site = CallSite::here()) const {
    return Future<>(detail::net::all_reduce(network_, detail::net::element_in<A>, array.writable_handle(), how, site));
  }

  template <detail::ArrayLike A>
  Future<> broadcast(A&& array, int root, CallSite site = CallSite::here()) const {
    return Future<>(detail::net::broadcast(network_, detail::net::element_in<A>, array.writable_handle(), root, site));
  }

  /// The root's `to` gets each rank's elements in turn. The other ranks' is left alone, and may be empty.
  template <detail::ArrayLike From, detail::ElementsOf<detail::ElementOf<From>> To>
  Future<> gather(const From& from, To&& to, int root, CallSite site = CallSite::here()) const {
    return Future<>(
        detail::net::gather(network_, detail::net::element_in<From>, from.handle(), to.writable_handle(), root, site));
  }

  const detail::net::NetworkPtr& network() const noexcept { return network_; }

 private:
  detail::net::NetworkPtr network_;
};

/// The devices of every rank of MPI_COMM_WORLD, in the order of the ranks. The first call is collective, and from then
/// until MPI ends a thread of each rank serves the others.
Future<std::vector<Device>> all_devices(CallSite site = CallSite::here());

}  // namespace mpi
}  // namespace rill
