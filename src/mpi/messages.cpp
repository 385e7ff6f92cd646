// A message is a host task that ends with a promise of the progress thread's.

#include "mpi/messages.hpp"

#include <rill/detail/scope.hpp>

#include "array/arrays.hpp"
#include "array/function_task.hpp"
#include "runtime/future_state.hpp"
#include "runtime/process.hpp"
#include "runtime/recording.hpp"

namespace rill::detail::net {
namespace {

struct Buffered {
  Handle array;
  Mode mode;
};

/// HostAccess takes no snapshot of those.
bool is_read_in_place(const Handle& array) {
  const Storage& storage = *Storage::of(array);
  const std::lock_guard lock(storage.engine.window().mutex());
  return storage.host || storage.lives_on_host();
}

/// Whether the task itself copies what is sent, which for a few bytes is quicker than a snapshot. Of an array that
/// lives on the host it would claim too much.
bool makes_a_postcard(const std::vector<Buffered>& arrays, const Payload& payload) {
  const auto& [array, mode] = arrays[0];
  return arrays.size() == 1 && mode == Mode::read && payload.count > 0 && payload.size_bytes() <= 4096 &&
         region_of(array).contiguous() && !is_read_in_place(array);
}

/// `start` runs on the progress thread, exactly once, even if the arrays have failed or this throws: the other ranks
/// wait for it.
State post_message(Payload given, std::vector<Buffered> arrays, Owner owner, std::function<void(Payload)> start) {
  struct Pending {
    void run(std::optional<std::string> failure) {
      if (has_run.exchange(true)) return;
      payload.failure = std::move(failure);
      on_progress_thread([start = std::move(start), payload = payload] { start(payload); });
    }

    Payload payload;
    std::function<void(Payload)> start;
    std::atomic<bool> has_run{false};
    std::vector<std::byte> copy{};  ///< It lasts until the message's future has ended.
  };
  // On a stream, each message would wait for the one before it to end.
  const ScopeGuard off_the_stream{Scope{}};
  const Origin origin = given.origin;
  const auto pending = std::make_shared<Pending>(std::move(given), std::move(start));
  try {
    const bool is_postcard = makes_a_postcard(arrays, pending->payload);
    std::vector<Handle> packed;
    for (const auto& [array, mode] : arrays) {
      const bool is_packed = array.shape.size() == 0 || is_postcard ||
                             (region_of(array).contiguous() &&
                              !(mode == Mode::read && owner == Owner::program && is_read_in_place(array)));
      packed.push_back(is_packed ? array
                       : mode == Mode::overwrite
                           ? new_array(Storage::of(array)->engine, Storage::of(array)->type, array.shape)
                           : clone(array, origin.site));
    }
    HostAccess access(
        origin, owner == Owner::program && !is_postcard && packed[0].storage.get() == arrays[0].array.storage.get());
    for (std::size_t at = 0; at < arrays.size(); ++at) access.add(packed[at], arrays[at].mode);
    const auto body = [pending, is_postcard](const HostTask& task, const auto& places) {
      Payload& payload = pending->payload;
      for (std::size_t at = 0; at < places.size(); ++at) payload.first[at] = places[at].address(task);
      if (is_postcard) {
        pending->copy.assign(payload.first[0], payload.first[0] + payload.size_bytes());
        payload.first[0] = pending->copy.data();
      }
      pending->run(std::nullopt);
      return Outcome{nullptr, payload.done.future().state()};
    };
    State future = post_body(access, is_postcard ? Runs::as_a_postcard : Runs::as_a_message, body);
    future->on_complete([pending, future] {
      if (future->failure()) pending->run(detail::describe(future->failure()->error()));
    });
    for (std::size_t at = 0; at < arrays.size(); ++at) {
      if (arrays[at].mode != Mode::read && packed[at].storage.get() != arrays[at].array.storage.get())
        copy(packed[at], arrays[at].array, origin.site);
    }
    return future;
  } catch (...) {
    pending->run(detail::describe(std::current_exception()));
    throw;
  }
}

State post_collective(const NetworkPtr& network, Collective what, Element element, const std::vector<Buffered>& arrays,
                      const Origin& origin) {
  return now_or_recorded(origin, [=] {
    const std::uint64_t number = network->take_collective(origin);
    return post_message({origin, element, arrays[0].array.shape.size()}, arrays, Owner::program,
                        [=](Payload payload) { network->collect(number, what, std::move(payload)); });
  });
}

}  // namespace

State post_send(const NetworkPtr& network, Series series, Element element, const Handle& array, Owner owner, int to,
                const Origin& origin) {
  const Envelope envelope = network->take_send(to, series, origin);
  return post_message({origin, element, array.shape.size()}, {{array, Mode::read}}, owner,
                      [=](Payload payload) { network->send(envelope, std::move(payload)); });
}

State post_receive(const NetworkPtr& network, Series series, Element element, const Handle& array, int from,
                   bool takes_fewer, const Origin& origin) {
  const Envelope envelope = network->take_receive(from, series, origin);
  return post_message({origin, element, array.shape.size()}, {{array, takes_fewer ? Mode::update : Mode::overwrite}},
                      Owner::program,
                      [=](Payload payload) { network->receive(envelope, std::move(payload), takes_fewer); });
}

void post_failure(const NetworkPtr& network, Series series, const std::string& failure, int to, const Origin& origin) {
  on_progress_thread([=, envelope = network->take_send(to, series, origin)] {
    network->send(envelope, {.origin = origin, .element = {}, .failure = failure});
  });
}

State send(const NetworkPtr& network, Element element, const Handle& array, int to, CallSite site) {
  const Origin origin{"send", site};
  network->check_rank(to, origin);
  return now_or_recorded(
      origin, [=] { return post_send(network, Series::program, element, array, Owner::program, to, origin); });
}

State receive(const NetworkPtr& network, Element element, const Handle& array, int from, bool takes_fewer,
              CallSite site) {
  const Origin origin{"receive", site};
  network->check_rank(from, origin);
  return now_or_recorded(
      origin, [=] { return post_receive(network, Series::program, element, array, from, takes_fewer, origin); });
}

State all_reduce(const NetworkPtr& network, Element element, const Handle& array, mpi::Reduce how, CallSite site) {
  const Origin origin{"all_reduce", site};
  if (element.kind == Element::Class::complex && how >= mpi::Reduce::min)
    fail<Error>(origin, "complex numbers have no least or greatest");
  return post_collective(network, {Collective::Kind::all_reduce, static_cast<int>(how)}, element,
                         {{array, Mode::update}}, origin);
}

State broadcast(const NetworkPtr& network, Element element, const Handle& array, int root, CallSite site) {
  const Origin origin{"broadcast", site};
  network->check_rank(root, origin);
  return post_collective(network, {Collective::Kind::broadcast, root}, element,
                         {{array, root == network->rank() ? Mode::read : Mode::overwrite}}, origin);
}

State gather(const NetworkPtr& network, Element element, const Handle& from, const Handle& to, int root,
             CallSite site) {
  const Origin origin{"gather", site};
  network->check_rank(root, origin);
  check_may_queue(origin);
  const Collective what{Collective::Kind::gather, root};
  if (root != network->rank()) return post_collective(network, what, element, {{from, Mode::read}}, origin);
  if (to.shape.size() == network->size() * from.shape.size()) {
    const bool may_overlap = from.storage.get() == to.storage.get();
    return post_collective(network, what, element,
                           {{may_overlap ? clone(from, site) : from, Mode::read}, {to, Mode::overwrite}}, origin);
  }
  const std::string failure = fmt::format("the target has {} elements, but {} ranks give {} each", to.shape.size(),
                                          network->size(), from.shape.size());
  if (current_scope().recording == nullptr) {
    on_progress_thread([=, number = network->take_collective(origin)] {
      network->collect(number, what, {.origin = origin, .element = element, .failure = failure});
    });
  }
  fail<ShapeError>(origin, "{}", failure);
}

}  // namespace rill::detail::net
