// Messages between two ranks. The first part of each is a Header, with the elements if they are few, or else with the
// text of a failure. More elements follow under the same tag.

#include "mpi/network.hpp"

#include <cstring>

#include "trace/trace.hpp"

namespace rill::detail::net {
namespace {

constexpr std::int64_t most_inline_bytes = 3968;

struct Header {
  std::uint64_t number;
  Element element;
  std::int64_t count;          ///< Or minus the size of a failure's text, less one.
  std::array<char, 64> place;  ///< Of the call.
};

struct FirstPart {
  Header header;
  std::array<std::byte, most_inline_bytes> bytes;
};

}  // namespace

std::string describe(std::int64_t count, Element element) {
  constexpr std::array names{"bool", "uint", "int", "float", "complex"};
  if (element.kind == Element::Class::record) return fmt::format("{} structs of {} bytes", count, element.size_bytes);
  return fmt::format("{} {}{}", count, names[static_cast<std::size_t>(element.kind)],
                     element.kind == Element::Class::boolean ? "" : std::to_string(8 * element.size_bytes));
}

Network::Network(MPI_Comm ranks) {
  check(MPI_Comm_dup(ranks, &ranks_), "duplicating the communicator");
  MPI_Comm_set_errhandler(ranks_, MPI_ERRORS_RETURN);
  MPI_Comm_rank(ranks_, &rank_);
  MPI_Comm_size(ranks_, &size_);
  int* most = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&most), &found);
  most_tag_ = *most;
}

void Network::check_rank(int rank, const Origin& origin) const {
  if (rank < 0 || rank >= size_) fail<ShapeError>(origin, "there is no rank {}; the last is {}", rank, size_ - 1);
}

int Network::tag_of(const Envelope& envelope) const {
  return static_cast<int>(envelope.number % (most_tag_ / 4) * 4) + static_cast<int>(envelope.series);
}

std::unique_lock<std::mutex> Network::admit(const Origin& origin) {
  std::unique_lock lock(mutex_);
  if (is_closing_) fail<Error>(origin, "the communicator has been freed, or MPI has ended");
  ++unfinished_;
  return lock;
}

Envelope Network::take_send(int to, Series series, const Origin& origin) {
  check_rank(to, origin);
  const auto lock = admit(origin);
  return {to, series, counts_[to].sent[static_cast<std::size_t>(series)]++};
}

Envelope Network::take_receive(int from, Series series, const Origin& origin) {
  check_rank(from, origin);
  const auto lock = admit(origin);
  return {from, series, counts_[from].received[static_cast<std::size_t>(series)]++};
}

std::uint64_t Network::take_collective(const Origin& origin) {
  const auto lock = admit(origin);
  return collectives_++;
}

void Network::end(const Payload& payload, std::int64_t count, const std::exception_ptr& error) {
  error ? payload.done.set_exception(error) : payload.done.set_value(count);
  --unfinished_;
}

/// Null until the peer has closed.
const Network::Counts* Network::final_counts(int peer, std::chrono::steady_clock::time_point since) {
  if (!questions_.contains(peer) && std::chrono::steady_clock::now() - since < std::chrono::seconds(1)) return nullptr;
  const auto [known, is_new] = questions_.try_emplace(peer);
  auto& [requests, answer] = known->second;
  if (is_new) {
    check(MPI_Irecv(&answer, sizeof(answer), MPI_BYTE, peer, answer_tag, ranks_, requests.data()), "a message");
    check(MPI_Isend(nullptr, 0, MPI_BYTE, peer, question_tag, ranks_, &requests[1]), "a message");
  }
  return test(requests) ? &answer : nullptr;
}

Job Network::send(Envelope envelope, Payload payload) {
  const auto self = shared_from_this();
  const TracedSpan span(Activity::message, payload.origin);
  const auto since = std::chrono::steady_clock::now();
  const auto first = std::make_unique_for_overwrite<FirstPart>();
  std::vector<MPI_Request> requests;
  try {
    const auto post = [&](const void* bytes, std::int64_t size_bytes) {
      check(MPI_Isend(bytes, static_cast<int>(size_bytes), MPI_BYTE, envelope.peer, tag_of(envelope), ranks_,
                      &requests.emplace_back()),
            "a send");
    };
    const std::int64_t size_bytes =
        payload.failure ? std::min(std::ssize(*payload.failure), most_inline_bytes) : payload.size_bytes();
    const bool is_inline = size_bytes <= most_inline_bytes;
    first->header = {envelope.number, payload.element, payload.failure ? -size_bytes - 1 : payload.count, {}};
    detail::describe(payload.origin).copy(first->header.place.data(), first->header.place.size() - 1);
    const void* bytes = payload.failure ? static_cast<const void*>(payload.failure->data()) : payload.first[0];
    if (is_inline && size_bytes > 0) std::memcpy(first->bytes.data(), bytes, size_bytes);
    post(first.get(), sizeof(Header) + (is_inline ? size_bytes : 0));
    for (std::int64_t at = 0; !is_inline && at < size_bytes; at += piece_bytes)
      post(payload.first[0] + at, std::min(piece_bytes, size_bytes - at));

    const Counts* counts = nullptr;
    co_await Until([&] {
      const bool is_done = test(requests);
      counts = final_counts(envelope.peer, since);
      return is_done;
    });
    if (counts != nullptr && envelope.number >= counts->received[static_cast<std::size_t>(envelope.series)])
      fail<mpi::MessageError>(payload.origin, "rank {} has ended without receiving this from rank {}", envelope.peer,
                              rank_);
  } catch (...) {
    co_return end(payload, 0, std::current_exception());
  }
  end(payload, payload.count);
}

Job Network::receive(Envelope envelope, Payload payload, bool takes_fewer) {
  const auto self = shared_from_this();
  const auto since = std::chrono::steady_clock::now();
  const auto first = std::make_unique_for_overwrite<FirstPart>();
  const Header& header = first->header;
  MPI_Request request = MPI_REQUEST_NULL;
  try {
    const auto post = [&](void* bytes, std::int64_t size_bytes) {
      check(MPI_Irecv(bytes, static_cast<int>(size_bytes), MPI_BYTE, envelope.peer, tag_of(envelope), ranks_, &request),
            "a receive");
    };
    post(first.get(), sizeof(FirstPart));
    co_await Until([&] {
      if (test(request)) return true;
      const Counts* counts = final_counts(envelope.peer, since);
      if (counts == nullptr || envelope.number < counts->sent[static_cast<std::size_t>(envelope.series)]) return false;
      MPI_Cancel(&request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      fail<mpi::MessageError>(payload.origin, "rank {} has ended without sending this to rank {}", envelope.peer,
                              rank_);
    });
    // A receive may be posted long before there is anything to take.
    const TracedSpan span(Activity::message, payload.origin);
    if (header.count < 0) {
      fail<mpi::MessageError>(payload.origin, "rank {} could not send to rank {}, in {}: {}", envelope.peer, rank_,
                              header.place.data(),
                              std::string_view(reinterpret_cast<const char*>(first->bytes.data()), -header.count - 1));
    }

    // What does not fit is taken all the same, so that its sender ends.
    const bool fits = !payload.failure && header.number == envelope.number && header.element == payload.element &&
                      (takes_fewer ? header.count <= payload.count : header.count == payload.count);
    const std::int64_t size_bytes = header.count * header.element.size_bytes;
    const bool is_inline = size_bytes <= most_inline_bytes;
    if (fits && is_inline && size_bytes > 0) std::memcpy(payload.first[0], first->bytes.data(), size_bytes);
    const auto scratch =
        std::make_unique_for_overwrite<std::byte[]>(fits || is_inline ? 0 : std::min(piece_bytes, size_bytes));
    for (std::int64_t at = 0; !is_inline && at < size_bytes; at += piece_bytes) {
      post(fits ? payload.first[0] + at : scratch.get(), std::min(piece_bytes, size_bytes - at));
      co_await Until([&] { return test(request); });
    }
    if (header.number != envelope.number)
      fail<mpi::MessageError>(payload.origin,
                              "more than {} messages from rank {} are pending, which is all that MPI's tags allow",
                              most_tag_ / 4, envelope.peer);
    if (!fits) {
      fail<mpi::MessageError>(payload.origin, "rank {} takes {}{}, but rank {} sends {}, in {}", rank_,
                              takes_fewer ? "up to " : "", describe(payload.count, payload.element), envelope.peer,
                              describe(header.count, header.element), header.place.data());
    }
  } catch (...) {
    co_return end(payload, 0, std::current_exception());
  }
  end(payload, header.count);
}

/// Also takes what those who ask have sent in vain.
void Network::answer_questions() {
  const auto is_waiting = [&](int peer, int tag, MPI_Status* status) {
    int found = 0;
    check(MPI_Iprobe(peer, tag, ranks_, &found, status), "closing");
    return found != 0;
  };
  for (MPI_Status status; is_waiting(MPI_ANY_SOURCE, question_tag, &status);) {
    const int peer = status.MPI_SOURCE;
    auto& [requests, answer] = answers_[peer];
    answer = counts_[peer];
    check(MPI_Irecv(nullptr, 0, MPI_BYTE, peer, question_tag, ranks_, requests.data()), "closing");
    check(MPI_Isend(&answer, sizeof(answer), MPI_BYTE, peer, answer_tag, ranks_, &requests[1]), "closing");
  }
  for (const auto& [peer, given] : answers_) {
    for (const Series series : {Series::program, Series::halo}) {
      std::uint64_t& next = counts_[peer].received[static_cast<std::size_t>(series)];
      if (!is_waiting(peer, tag_of({peer, series, next}), MPI_STATUS_IGNORE)) continue;
      ++unfinished_;
      receive({peer, series, next++}, {.origin = {"closing", {}}, .element = {}, .failure = ""}, false);
    }
  }
}

Future<> Network::close() {
  const Promise<> closed;
  const std::lock_guard lock(mutex_);
  is_closing_ = true;
  on_progress_thread([self = shared_from_this(), closed] { self->finish(closed); });
  return closed.future();
}

Job Network::finish(Promise<> closed) {
  const auto self = shared_from_this();
  const auto have_ended = [](std::map<int, Question>& all) {
    return std::ranges::all_of(all, [](auto& entry) { return test(entry.second.requests); });
  };
  try {
    // A rank that it awaits a message from may first await a collective.
    co_await Until([&] { return answer_questions(), collectives_ended_ == collectives_; });
    for (Claims claims{{{1}}}; claims[0].value != 0;) {
      MPI_Request request = start_agreeing({Collective::Kind::ended, 0}, {.origin = {}, .element = {}}, claims);
      co_await Until([&] { return answer_questions(), test(request); });
    }
    co_await Until([&] { return answer_questions(), unfinished_ == 0 && have_ended(questions_); });
    MPI_Request drained = MPI_REQUEST_NULL;
    check(MPI_Ibarrier(ranks_, &drained), "closing");
    co_await Until([&] { return answer_questions(), test(drained); });
    co_await Until([&] { return unfinished_ == 0 && have_ended(answers_); });
    check(MPI_Comm_free(&ranks_), "closing");
  } catch (...) {
    co_return closed.set_exception(std::current_exception());
  }
  closed.set_value();
}

}  // namespace rill::detail::net
