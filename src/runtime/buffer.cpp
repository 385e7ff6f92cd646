#include "runtime/buffer.hpp"

#include <algorithm>

#include "runtime/engine.hpp"
#include "runtime/staging.hpp"

namespace rill::detail {

void Buffer::place(std::unique_ptr<Block> block, bool restore) {
  if (restore && host_) {
    try {
      engine.lanes().mark_all();
      engine.lanes().synchronize(all_uses(*block));
      HostTransfer(engine, HostTransfer::up, size_bytes_, host_.get()).run(block->address);
    } catch (...) {
      pool_.release(std::move(block));
      throw;
    }
  }
  if (pool_.make_room) pool_.register_owner(*block, *this);
  block_ = std::move(block);
  streamed_bytes = 0;
}

void Buffer::outdate_host_copy() noexcept {
  host_is_current_ = !borrowed_;
  if (!borrowed_) host_ = nullptr;
}

void Buffer::set_home(void* address) {
  if (pins == 0) unbind();
  borrowed_ = address != nullptr;
  host_ = borrowed_ ? std::shared_ptr<void>(address, [](void*) {}) : nullptr;
}

std::shared_ptr<void> Buffer::to_host(bool writes) {
  if (!host_ || !host_is_current_) {
    std::shared_ptr<void> memory = host_ ? host_ : engine.allocate_away(size_bytes_);
    if (block_) HostTransfer(engine, HostTransfer::down, size_bytes_, memory.get()).run(block_->address);
    host_ = std::move(memory);
    host_is_current_ = true;
  }
  if (writes) unbind();
  return host_;
}

FailurePtr Buffer::failure_in(const Region& region) const {
  FailurePtr failure;
  marks_.conflicts(region, false, [&](const Mark& mark) { failure = failure ? failure : mark.failure; });
  return failure;
}

void Buffer::mark(const Region& region, const FailurePtr& failure) {
  if (is_token()) return;
  clear_marks_within(region);
  bool is_implied = false;
  marks_.conflicts(region, false,
                   [&](const Mark& mark) { is_implied |= mark.failure == failure && covers(mark.where, region); });
  if (!is_implied) marks_.add_unordered({region, failure}, true);
}

bool Buffer::has_mark_within(const Region& region) const {
  bool has_one = false;
  marks_.conflicts(region, false, [&](const Mark& mark) { has_one |= contains(region, mark.where, elements_); });
  return has_one;
}

void Buffer::clear_marks_within(const Region& region) {
  marks_.erase_if([&](const Mark& mark) { return contains(region, mark.where, elements_); }, region);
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
