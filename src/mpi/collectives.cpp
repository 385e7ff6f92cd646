// MPI leaves it undefined what happens if ranks differ in a collective, so they first compare their calls.

#include <bit>

#include "mpi/network.hpp"
#include "trace/trace.hpp"

namespace rill::detail::net {
namespace {

using Kind = Collective::Kind;

long pack_call(Collective what, Element element) {
  return static_cast<long>(what.kind) << 60 | static_cast<long>(element.kind) << 56 | long{what.detail} << 28 |
         element.size_bytes % (1 << 28);
}

std::string describe_call(long call) {
  constexpr std::array kinds{"", "all_reduce by ", "broadcast from ", "gather to "};
  constexpr std::array ways{"sum", "prod", "min", "max"};
  const auto kind = static_cast<Kind>(call >> 60);
  const long detail = call >> 28 & ((1 << 28) - 1);
  if (kind == Kind::ended) return "has ended";
  const std::string one =
      describe(1, {static_cast<Element::Class>(call >> 56 & 15), static_cast<std::uint32_t>(call % (1 << 28))});
  return fmt::format("calls {}{} on {}", kinds[call >> 60],
                     kind == Kind::all_reduce ? ways[detail] : std::to_string(detail), one.substr(2));
}

MPI_Datatype type_of(Element element) {
  using enum Element::Class;
  const int step = std::countr_zero(element.size_bytes);
  if (element.kind == complex) return step == 3 ? MPI_C_FLOAT_COMPLEX : MPI_C_DOUBLE_COMPLEX;
  if (element.kind == real) return step == 2 ? MPI_FLOAT : MPI_DOUBLE;
  return (element.kind == integer ? std::array{MPI_INT8_T, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T}
                                  : std::array{MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T})[step];
}

/// MPI's own least and greatest may drop a NaN, and may differ from rank to rank in the sign of a zero.
template <class T, bool Least>
void choose(void* others, void* own, int* count, MPI_Datatype* /*type*/) {
  for (int at = 0; at < *count; ++at) {
    const T a = static_cast<T*>(others)[at];
    T& b = static_cast<T*>(own)[at];
    if (a != a || (Least ? a < b : a > b) || (a == b && std::signbit(a) == Least)) b = a;
  }
}

/// Open MPI's own sums of 8 and 16 bits saturate in a part of an array, and wrap in the rest.
template <class T>
void add_wrapping(void* others, void* own, int* count, MPI_Datatype* /*type*/) {
  for (int at = 0; at < *count; ++at) static_cast<T*>(own)[at] += static_cast<T*>(others)[at];
}

template <MPI_User_function* Combine>
MPI_Op own_operation() {
  static MPI_Op operation = [] {
    MPI_Op made = MPI_OP_NULL;
    check(MPI_Op_create(Combine, 1, &made), "a collective");
    return made;
  }();
  return operation;
}

MPI_Op operation_of(mpi::Reduce how, Element element) {
  using enum mpi::Reduce;
  // Of truth values, a sum is whether any is true.
  if (element.kind == Element::Class::boolean) return how == sum || how == max ? MPI_BOR : MPI_BAND;
  if (how == sum && element.size_bytes <= 2)
    return element.size_bytes == 1 ? own_operation<add_wrapping<std::uint8_t>>()
                                   : own_operation<add_wrapping<std::uint16_t>>();
  if (how == sum || how == prod) return how == sum ? MPI_SUM : MPI_PROD;
  if (element.kind != Element::Class::real) return how == min ? MPI_MIN : MPI_MAX;
  if (element.size_bytes == sizeof(float))
    return how == min ? own_operation<choose<float, true>>() : own_operation<choose<float, false>>();
  return how == min ? own_operation<choose<double, true>>() : own_operation<choose<double, false>>();
}

}  // namespace

MPI_Request Network::start_agreeing(Collective what, const Payload& payload, Claims& claims) const {
  const long call = pack_call(what, payload.element);
  claims = {{{call, rank_},
             {-call, rank_},
             {payload.count, rank_},
             {-payload.count, rank_},
             {payload.failure ? 1 : 0, rank_}}};
  MPI_Request request = MPI_REQUEST_NULL;
  check(MPI_Iallreduce(MPI_IN_PLACE, claims.data(), std::tuple_size_v<Claims>, MPI_LONG_INT, MPI_MAXLOC, ranks_,
                       &request),
        "a collective");
  return request;
}

MPI_Request Network::start_piece(Collective what, const Payload& payload, std::int64_t first_byte) const {
  const int size_bytes = static_cast<int>(std::min(piece_bytes, payload.size_bytes() - first_byte));
  std::byte* first = payload.first[0] + first_byte;
  MPI_Request request = MPI_REQUEST_NULL;
  if (what.kind == Kind::all_reduce) {
    check(MPI_Iallreduce(MPI_IN_PLACE, first, size_bytes / static_cast<int>(payload.element.size_bytes),
                         type_of(payload.element), operation_of(static_cast<mpi::Reduce>(what.detail), payload.element),
                         ranks_, &request),
          "all_reduce");
  } else if (what.kind == Kind::broadcast) {
    check(MPI_Ibcast(first, size_bytes, MPI_BYTE, what.detail, ranks_, &request), "broadcast");
  } else {
    MPI_Datatype piece = MPI_DATATYPE_NULL;
    MPI_Datatype spaced = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(size_bytes, MPI_BYTE, &piece);
    MPI_Type_create_resized(piece, 0, payload.size_bytes(), &spaced);
    MPI_Type_commit(&spaced);
    const int status =
        MPI_Igather(first, size_bytes, MPI_BYTE, rank_ == what.detail ? payload.first[1] + first_byte : nullptr, 1,
                    spaced, what.detail, ranks_, &request);
    MPI_Type_free(&piece);
    MPI_Type_free(&spaced);
    check(status, "gather");
  }
  return request;
}

Job Network::collect(std::uint64_t number, Collective what, Payload payload) {
  const auto self = shared_from_this();
  if (number != collectives_ended_) {
    early_.emplace(number, std::pair(what, std::move(payload)));
    co_return;
  }
  const TracedSpan span(Activity::message, payload.origin);
  std::exception_ptr error;
  try {
    Claims claims;
    MPI_Request request = start_agreeing(what, payload, claims);
    const auto has_ended = [&] { return test(request); };
    co_await Until(has_ended);
    const auto [call, other_call, count, other_count, failed] = claims;
    if (call.value != -other_call.value)
      fail<mpi::MessageError>(payload.origin, "rank {} {}, but rank {} {}", call.rank, describe_call(call.value),
                              other_call.rank, describe_call(-other_call.value));
    if (failed.value != 0) {
      std::array<char, 2048> text{};
      if (payload.failure) payload.failure->copy(text.data(), text.size() - 1);
      check(MPI_Ibcast(text.data(), text.size(), MPI_CHAR, failed.rank, ranks_, &request), "a collective");
      co_await Until(has_ended);
      fail<mpi::MessageError>(payload.origin, "rank {} could not take part: {}", failed.rank, text.data());
    }
    if (count.value != -other_count.value) {
      fail<mpi::MessageError>(payload.origin, "rank {} has {}, but rank {} has {}", count.rank,
                              describe(count.value, payload.element), other_count.rank, -other_count.value);
    }
    for (std::int64_t at = 0; at < payload.size_bytes(); at += piece_bytes) {
      request = start_piece(what, payload, at);
      co_await Until(has_ended);
    }
  } catch (...) {
    error = std::current_exception();
  }
  if (auto next = early_.extract(++collectives_ended_))
    on_progress_thread(
        [self, number, call = std::move(next.mapped())] { self->collect(number + 1, call.first, call.second); });
  end(payload, payload.count, error);
}

}  // namespace rill::detail::net
