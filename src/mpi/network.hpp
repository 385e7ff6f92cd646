#pragma once

// Rill's own duplicate of a communicator.
//
// A message's tag is its number among those of its series between the two ranks, given at the call. So it may be posted
// whenever its data is ready. Collectives run one at a time, by their numbers.
//
// No rank waits for one that has ended. A message that has waited for a second asks its peer, once, for its final
// counts, which the peer gives when it closes. A closing rank takes part in the others' collectives, as "ended", until
// all do.

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <rill/mpi/communicator.hpp>

#include "base/message.hpp"
#include "mpi/progress.hpp"

namespace rill::detail::net {

/// Each has an order of its own, so that the program's messages may cross a Grid's.
enum class Series : std::uint8_t { program, halo };

/// A message's place in the order.
struct Envelope {
  int peer;
  Series series;
  std::uint64_t number;
};

/// What one side has for a message or a collective, once it is ready.
struct Payload {
  Origin origin;
  Element element;
  std::int64_t count = 0;
  std::array<std::byte*, 2> first{};     ///< The second is where a gather goes.
  std::optional<std::string> failure{};  ///< Why there are no elements.
  Promise<std::int64_t> done{};

  std::int64_t size_bytes() const { return count * element.size_bytes; }
};

struct Collective {
  enum class Kind : std::uint8_t { ended, all_reduce, broadcast, gather };

  Kind kind;
  int detail;  ///< A Reduce, or the root.
};

/// MPI counts in an int.
inline constexpr std::int64_t piece_bytes = 256 << 20;

/// "3 float32", for messages.
std::string describe(std::int64_t count, Element element);

class Network : public std::enable_shared_from_this<Network> {
 public:
  /// Collective.
  explicit Network(MPI_Comm ranks);

  int rank() const noexcept { return rank_; }
  int size() const noexcept { return size_; }
  /// Throws ShapeError.
  void check_rank(int rank, const Origin& origin) const;

  // Any thread takes a place in the order, and must then start the job for it. Each throws once the network is closing.
  Envelope take_send(int to, Series series, const Origin& origin);
  Envelope take_receive(int from, Series series, const Origin& origin);
  std::uint64_t take_collective(const Origin& origin);
  /// Starts to close. Collective, and called once.
  Future<> close();

  // Only on the progress thread.
  Job send(Envelope envelope, Payload payload);
  Job receive(Envelope envelope, Payload payload, bool takes_fewer);
  Job collect(std::uint64_t number, Collective what, Payload payload);

 private:
  struct Counts {
    std::array<std::uint64_t, 2> sent{};  ///< By series.
    std::array<std::uint64_t, 2> received{};
  };

  struct Question {
    std::array<MPI_Request, 2> requests;
    Counts answer;
  };

  /// The greatest of a value, and a rank that has it.
  struct Claim {
    long value;
    int rank;
  };
  using Claims = std::array<Claim, 5>;

  static constexpr int question_tag = 2, answer_tag = 3;
  int tag_of(const Envelope& envelope) const;
  std::unique_lock<std::mutex> admit(const Origin& origin);
  void end(const Payload& payload, std::int64_t count, const std::exception_ptr& error = nullptr);
  const Counts* final_counts(int peer, std::chrono::steady_clock::time_point since);
  MPI_Request start_agreeing(Collective what, const Payload& payload, Claims& claims) const;
  MPI_Request start_piece(Collective what, const Payload& payload, std::int64_t first_byte) const;
  void answer_questions();
  Job finish(Promise<> closed);

  MPI_Comm ranks_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  int most_tag_ = 0;
  std::atomic<std::int64_t> unfinished_{0};

  // The progress thread's.
  std::uint64_t collectives_ended_ = 0;
  std::map<std::uint64_t, std::pair<Collective, Payload>> early_;  ///< Those that are ready before their turn.
  std::map<int, Question> questions_;
  std::map<int, Question> answers_;

  std::mutex mutex_;  ///< Guards what follows.
  std::map<int, Counts> counts_;
  std::uint64_t collectives_ = 0;
  bool is_closing_ = false;
};

}  // namespace rill::detail::net
