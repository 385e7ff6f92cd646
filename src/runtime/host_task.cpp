#include "runtime/host_task.hpp"

#include <algorithm>

#include "runtime/engine.hpp"
#include "runtime/watch.hpp"

namespace rill::detail {

std::size_t HostTask::add_claim(Buffer& buffer, const Region& region, Mode mode) {
  claims_.push_back({Ref(&buffer), region, mode});
  return claims_.size() - 1;
}

bool HostTask::writes() const {
  return std::ranges::any_of(claims_,
                             [](const Claim& claim) { return claim.mode != Mode::read && !claim.buffer->is_token(); });
}

void HostTask::enter(Engine& engine) {
  for (const Claim& claim : claims_) {
    if (&claim.buffer->engine != &engine) continue;
    claim.buffer->conflicts(claim.region, claim.mode, [this](Task& earlier) { follow(earlier); });
    claim.buffer->claim(claim.region, claim.mode, shared_from_this(), true);
  }
  if (blockers() > 1) engine.note_blocked(std::static_pointer_cast<HostTask>(shared_from_this()));
  unblock();
}

FailurePtr HostTask::acquire() {
  FailurePtr failure;
  for (Claim& claim : claims_) {
    Engine& engine = claim.buffer->engine;
    engine.with_issue_lock([&] {
      failure = engine.lanes().fault();
      if (!failure && claim.mode != Mode::overwrite) failure = claim.buffer->failure_in(claim.region);
      if (failure) return;
      try {
        const Block& block = claim.buffer->bind();
        claim.address = block.address;
        claim.uses = block.writes;
        if (claim.mode != Mode::read) claim.uses.add(block.reads);
      } catch (const Error&) {
        failure = report_failure(with_origin(std::current_exception(), origin_), origin_);
      }
    });
    if (failure) break;
  }
  return failure;
}

FailurePtr HostTask::wait_for_devices() {
  for (const Claim& claim : claims_) {
    Lanes& lanes = claim.buffer->engine.lanes();
    wait_for_points(lanes, claim.uses);
    if (FailurePtr fault = lanes.fault()) return fault;
  }
  return nullptr;
}

void HostTask::watch_devices(std::function<void(FailurePtr)> then, std::size_t first_claim) {
  const auto ended = [](const Claim& claim) { return claim.buffer->engine.lanes().all_known(claim.uses); };
  while (first_claim < claims_.size() && ended(claims_[first_claim])) ++first_claim;
  if (first_claim == claims_.size()) return then(wait_for_devices());
  const Claim& claim = claims_[first_claim];
  watch(claim.buffer->engine.lanes(), claim.uses,
        [this, then = std::move(then), first_claim] { watch_devices(then, first_claim + 1); });
}

void HostTask::release(const FailurePtr& failure) {
  for (const Claim& claim : claims_) {
    if (claim.mode == Mode::read || (!failure && claim.mode == Mode::update)) continue;
    claim.buffer->engine.with_issue_lock([&] {
      if (failure) return claim.buffer->mark(claim.region, failure);
      claim.buffer->clear_marks_within(claim.region);
    });
  }
  claims_.clear();
  finish();
}

}  // namespace rill::detail
