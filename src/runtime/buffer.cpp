#include "runtime/buffer.hpp"

#include <algorithm>

namespace rill::detail {

FailurePtr Buffer::failure_in(const Region& region) const {
  const auto found = std::ranges::find_if(marks_, [&](const Mark& mark) { return may_overlap(mark.region, region); });
  return found == marks_.end() ? nullptr : found->failure;
}

void Buffer::mark(const Region& region, const FailurePtr& failure) {
  if (is_token()) return;
  clear_marks_within(region);
  const auto implies = [&](const Mark& mark) { return mark.failure == failure && covers(mark.region, region); };
  if (std::ranges::none_of(marks_, implies)) marks_.push_back({region, failure});
}

bool Buffer::has_mark_within(const Region& region) const {
  return std::ranges::any_of(marks_, [&](const Mark& mark) { return covers(region, mark.region); });
}

void Buffer::clear_marks_within(const Region& region) {
  std::erase_if(marks_, [&](const Mark& mark) { return covers(region, mark.region); });
}

void Buffer::claim(const Region& region, Mode mode, std::shared_ptr<Task> task, bool ordered) {
  drop_finished_claims();
  if (ordered) return claims_.add({region, std::move(task)}, mode != Mode::read);
  claims_.add_unordered({region, std::move(task)}, mode != Mode::read);
}

bool Buffer::claimed() {
  if (claims_.size() > 0) drop_finished_claims();
  return claims_.size() > 0;
}

/// A sweep takes time in proportion to the claims, so the more there are, the rarer it is.
void Buffer::drop_finished_claims() {
  if (visits_until_sweep_-- > 0) return;
  claims_.erase_if([](const Claim& claim) { return claim.task->finished(); });
  visits_until_sweep_ = claims_.size() / 4;
}

}  // namespace rill::detail
