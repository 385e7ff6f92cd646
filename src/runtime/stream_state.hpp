// A named stream is only an order and a lane. Each of its Ops writes the stream's token, so each follows the one
// before, and reads the tokens that the stream was told to wait for. An event is the tokens that a stream had at some
// moment; the stream goes on with a new one. So recording and waiting queue nothing, and the passes need not know of
// streams.
#pragma once

#include <optional>
#include <rill/stream.hpp>
#include <string>

#include "runtime/engine.hpp"

namespace rill::detail {

using Tokens = boost::container::small_vector<Ref<Buffer>, 2>;

class StreamState final : public Counted {
 public:
  StreamState(Engine& owner, std::string role, int number, Priority rank, ForeignStream twin = ForeignStream::none());

  static StreamState* of(const Ref<Counted>& stream) noexcept { return static_cast<StreamState*>(stream.get()); }

  Engine& engine;
  const std::string name;
  const int index;
  const Priority priority;
  const std::uint8_t lane;
  /// The stream of another library that this one keeps in step with, or none.
  std::atomic<ForeignStream> foreign;

  // With the window's mutex held.

  /// What its next Op writes.
  Buffer& token();
  /// What that reads.
  Tokens awaited;
  /// What a reader has to follow, to follow all that the stream has been given.
  Tokens position() const;
  /// The same, and later Ops leave those tokens alone.
  Tokens record();

  // With no lock held. Each does nothing unless there is a foreign stream.

  /// Makes the next Op follow what is on the foreign stream now.
  void follow_foreign(const Origin& origin);
  /// Submits the stream's Ops, and makes the foreign stream follow them.
  void lead_foreign(const Origin& origin);

 private:
  Ref<Buffer> token_;  ///< Null if nothing has written it.
};

/// Puts a kernel's call on the stream that its on() was given, if any.
class StreamChoice {
 public:
  explicit StreamChoice(const Ref<Counted>& stream) {
    if (stream) scope_.emplace(StreamState::of(stream), true);
  }

 private:
  std::optional<ScopeGuard> scope_;
};

}  // namespace rill::detail
