#include "runtime/host_task.hpp"

#include <algorithm>

#include "runtime/engine.hpp"
#include "runtime/watch.hpp"

namespace rill::detail {

std::size_t HostTask::add_claim(Buffer& buffer, const Region& region, Mode mode, Where where) {
  claims_.push_back({Ref(&buffer), region, mode, where});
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

void HostTask::acquire(Claim& claim) {
  Buffer& buffer = *claim.buffer;
  if (claim.where == Where::anywhere && buffer.away()) {
    claim.host = buffer.to_host(false);
    claim.address = static_cast<std::byte*>(claim.host.get());
  } else if (claim.where == Where::block || claim.where == Where::anywhere) {
    claim.address = buffer.bind(claim.mode != Mode::read).address;
    claim.pinned = true;
    ++buffer.pins;
  }
  if (const Block* block = buffer.block()) claim.uses = claim.mode == Mode::read ? block->writes : all_uses(*block);
}

FailurePtr HostTask::acquire() {
  FailurePtr failure;
  for (Claim& claim : claims_) {
    Engine& engine = claim.buffer->engine;
    const auto take = [&] {
      ++engine.pool(Space::device).clock;
      failure = engine.lanes().fault();
      if (!failure && claim.mode != Mode::overwrite && claim.heeds_marks())
        failure = claim.buffer->failure_in(claim.region);
      try {
        if (!failure) acquire(claim);
      } catch (const Error&) {
        failure = report_failure(with_origin(std::current_exception(), origin_), origin_);
      }
    };
    claim.where == Where::block ? engine.with_buffer_at_rest(*claim.buffer, take) : engine.with_issue_lock(take);
    if (failure) break;
  }
  return failure;
}

FailurePtr HostTask::wait_for_devices() try {
  for (Claim& claim : claims_) {
    Engine& engine = claim.buffer->engine;
    wait_for_points(engine.lanes(), claim.uses);
    if (FailurePtr fault = engine.lanes().fault()) return fault;
    if (claim.where != Where::host) continue;
    claim.host = engine.with_issue_lock([&] { return claim.buffer->to_host(claim.mode != Mode::read); });
    claim.address = static_cast<std::byte*>(claim.host.get());
  }
  return nullptr;
} catch (const Error&) {
  return report_failure(with_origin(std::current_exception(), origin_), origin_);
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
    if (claim.pinned) --claim.buffer->pins;
    if (claim.mode == Mode::read || !claim.heeds_marks() || (!failure && claim.mode == Mode::update)) continue;
    claim.buffer->engine.with_issue_lock([&] {
      if (failure) return claim.buffer->mark(claim.region, failure);
      claim.buffer->clear_marks_within(claim.region);
    });
  }
  claims_.clear();
  finish();
}

}  // namespace rill::detail
