#include "runtime/stream_state.hpp"

#include "runtime/loan_task.hpp"

namespace rill::detail {
namespace {

std::uint8_t next_lane(Priority priority) {
  static std::array<std::atomic<unsigned>, 3> turns{};
  const auto at = static_cast<std::size_t>(priority);
  return static_cast<std::uint8_t>(named_lanes[at] + turns[at]++ % (named_lanes[at + 1] - named_lanes[at]));
}

}  // namespace

StreamState::StreamState(Engine& owner, std::string role, int number, Priority rank, ForeignStream twin)
    : engine(owner), name(std::move(role)), index(number), priority(rank), lane(next_lane(rank)), foreign(twin) {}

Buffer& StreamState::token() {
  if (!token_) token_ = engine.make_token();
  return *token_;
}

Tokens StreamState::position() const {
  Tokens tokens = awaited;
  if (token_) tokens.push_back(token_);
  return tokens;
}

Tokens StreamState::record() {
  if (token_) awaited.push_back(std::move(token_));
  return awaited;
}

void StreamState::follow_foreign(const Origin& origin) {
  const ForeignStream twin = foreign;
  if (twin == ForeignStream::none()) return;
  Ref<Buffer> arrival = engine.make_token();
  engine.with_lanes(origin, [&](Lanes& lanes) { arrival->block()->writes.add(lanes.mark_stream(twin)); });
  const std::lock_guard lock(engine.window().mutex());
  awaited.push_back(std::move(arrival));
}

void StreamState::lead_foreign(const Origin& origin) {
  const ForeignStream twin = foreign;
  if (twin == ForeignStream::none()) return;
  const auto task = std::make_shared<LoanTask>(origin);
  {
    const std::lock_guard lock(engine.window().mutex());
    for (const Ref<Buffer>& last : position()) task->add_claim(*last, {}, Mode::read);
    engine.window().post(task);
  }
  engine.flush();
  task->wait_for_turn(false);
  Points uses;
  for (const HostTask::Claim& claim : task->claims()) uses.add(claim.uses);
  task->end();
  engine.with_lanes(origin, [&](Lanes& lanes) { lanes.hold_stream(twin, uses); });
}

}  // namespace rill::detail
