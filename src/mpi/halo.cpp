#include "mpi/halo.hpp"

#include "array/arrays.hpp"
#include "array/index_call.hpp"
#include "compile/builtins.hpp"
#include "compile/define.hpp"
#include "runtime/activity.hpp"
#include "runtime/fibers.hpp"
#include "runtime/future_state.hpp"
#include "runtime/process.hpp"
#include "runtime/watch.hpp"

namespace rill::detail::net {
namespace {

Handle buffer_for(const Halos::Part& part) {
  // Pinned memory saves a turn of the copy engine each way. A longer kernel would keep a GPU waiting for the link.
  constexpr std::int64_t most_pinned_bytes = 768 << 10;
  const Storage& storage = *Storage::of(part.pieces.front().array);
  std::int64_t count = 0;
  for (const Listed& piece : part.pieces) count += piece.shape().size();
  const bool is_pinned =
      storage.engine.backend().traits().reaches_host_memory && count * storage.type.size_bytes <= most_pinned_bytes;
  return new_array(storage.engine, storage.type, {count}, is_pinned ? Space::host : Space::device);
}

/// Calls `visit` with each piece, and its place in the buffer.
template <class Visit>
void for_each_piece(const Halos::Part& part, const Handle& buffer, Visit visit) {
  Listed place{buffer};
  place.array.whole = part.pieces.size() == 1;
  for (const Listed& piece : part.pieces) {
    place.array.shape = piece.shape();
    set_contiguous_strides(place.array);
    visit(piece, place);
    place.array.offset += place.array.shape.size();
  }
}

}  // namespace

void copy_listed(const Listed& from, const Listed& to, const Origin& origin) {
  const ElementType type = Storage::of(to.array)->type;
  const bool scatters = static_cast<bool>(to.list.storage);
  const bool gathers = static_cast<bool>(from.list.storage);
  // The last axis that is not thin runs fastest. They are thin in a face across them, or in a list of single values.
  Shape range = from.shape();
  int inner = 3;
  while (inner > 0 && range[inner] < std::min<std::int64_t>(std::ranges::max(range), 5)) --inner;
  std::swap(range[inner], range[3]);
  const auto define = [&] {
    const Parameter list = view_parameter(1, Mode::read);
    std::array order{0, 1, 2, 3};
    std::swap(order[inner], order[3]);
    return define_builtin(
        "halo",
        fmt::format("(Index<4> i, View<{0}, 4> to, View<const {0}, 4> from, View<const std::int64_t> to_list, "
                    "View<const std::int64_t> from_list) {{ to({1}, i[{3}], i[{4}], i[{5}]) = from({2}, i[{3}], "
                    "i[{4}], i[{5}]); }}",
                    bits_name(type), fmt::format(fmt::runtime(scatters ? "to_list[i[{}]]" : "i[{}]"), order[0]),
                    fmt::format(fmt::runtime(gathers ? "from_list[i[{}]]" : "i[{}]"), order[0]), order[1], order[2],
                    order[3]),
        4,
        std::array{view_parameter(4, scatters ? Mode::update : Mode::overwrite), view_parameter(4, Mode::read), list,
                   list});
  };
  const std::array<Argument, 4> arguments{{{&to.array}, {&from.array}, {&to.list}, {&from.list}}};
  IndexCall(function_for(define, type, scatters, gathers, inner), {range, nullptr}, arguments.data(), origin).queue();
}

Halos::Halos(NetworkPtr network, Device device)
    : urgent(device.stream("rill::mpi border", Priority::high)), network_(std::move(network)) {}

void Halos::keep_pace() {
  // Work that waits for a message does not hold its caller back, so this does.
  constexpr std::size_t most_in_flight = 8;
  const auto has_ended = [](const std::vector<State>& messages) {
    return std::ranges::all_of(messages, &FutureState::done);
  };
  while (!in_flight_.empty() && has_ended(in_flight_.front())) in_flight_.pop_front();
  Engine& engine = urgent.device().engine();
  const bool on_cpu = !engine.backend().traits().own_memory;
  // Where threads would only take turns, one does it all: it runs the kernels, and sees the messages through.
  if (!has_spare_cpu() && fiber_hooks() == nullptr && in_flight_.size() >= (on_cpu ? 1 : most_in_flight)) {
    const auto work = [&] {
      if (on_cpu) engine.drain();
      poll_as_a_waiter();
      return has_ended(on_cpu ? in_flight_.back() : in_flight_.front());
    };
    const Polling polling;
    flush_all();
    if (!work()) poll_until(work);
  }
  // No old message needs the open batch, which may as well go out with the next step's border.
  for (; in_flight_.size() >= most_in_flight; in_flight_.pop_front()) {
    // On the CPU, polling takes its time from the kernels.
    for (const State& message : in_flight_.front())
      !on_cpu || fiber_hooks() != nullptr ? wait_until([&] { return message->done(); })
                                          : sleep_until_done(*message, Deadline::max());
  }
}

Halos::Arrivals Halos::start(Element element, std::span<const Part> sends, std::span<const Part> receives,
                             const Origin& origin) {
  std::vector<Handle> packed;
  urgent.run([&] {
    for (const Part& part : sends) {
      for_each_piece(part, packed.emplace_back(buffer_for(part)),
                     [&](const Listed& piece, const Listed& place) { copy_listed(piece, place, origin); });
    }
  });
  std::vector<State>& messages = in_flight_.emplace_back();
  for (std::size_t at = 0; at < sends.size(); ++at)
    messages.push_back(post_send(network_, Series::halo, element, packed[at], Owner::message, sends[at].peer, origin));
  Arrivals arrivals;
  for (const Part& part : receives) {
    const Handle& buffer = arrivals.emplace_back(buffer_for(part), &part).first;
    messages.push_back(post_receive(network_, Series::halo, element, buffer, part.peer, false, origin));
  }
  return arrivals;
}

void Halos::finish(const Arrivals& arrivals, const Origin& origin) {
  // On the stream, an upload would wait for the copy before it, which waits for all other work on its array.
  for (const auto& [buffer, part] : arrivals) {
    Recorder recorder(Storage::of(buffer)->engine, origin, {});
    recorder.move_to_device(*Storage::of(buffer), true);
    recorder.commit();
  }
  urgent.run([&] {
    for (const auto& [buffer, part] : arrivals)
      for_each_piece(*part, buffer,
                     [&](const Listed& piece, const Listed& place) { copy_listed(place, piece, origin); });
  });
}

}  // namespace rill::detail::net
