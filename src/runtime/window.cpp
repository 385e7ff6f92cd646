#include "runtime/window.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "runtime/engine.hpp"
#include "runtime/process.hpp"

namespace rill::detail {

Window::Strand* Window::holder_of(const Buffer& buffer) {
  const auto found = std::ranges::find(open_, buffer.held_in, &Strand::number);
  return found != open_.end() ? *found : nullptr;
}

Window::Strand* Window::callers_own() {
  const auto found = std::ranges::find(open_, std::this_thread::get_id(), &Strand::opener);
  return found != open_.end() ? *found : nullptr;
}

/// One that has some of their buffers, after it has closed any others that do; or else the caller's; or null.
template <class Users>
Window::Strand* Window::open_strand_for(const Users& users) {
  if (open_.size() == 1 && callers_own() != nullptr) return open_.front();
  if (!open_.empty() && engine_.is_crowded()) {
    while (open_.size() > 1) close(*open_.front());
    return open_.front();
  }
  Strand* chosen = nullptr;
  for (const auto& user : users) {
    Strand* holder = holder_of(*user.buffer);
    if (chosen == nullptr) chosen = holder;
    if (holder != nullptr && holder != chosen) close(*holder);
  }
  return chosen != nullptr ? chosen : callers_own();
}

/// The one that had the buffers knows their loop, though the thread may be a new one.
Window::Strand& Window::spare_strand(std::span<const Use> uses) {
  for (const Use& use : uses) {
    const std::uint64_t last = use.buffer->held_in;
    if (last != 0 && strands_[last % most_strands].number == 0) return strands_[last % most_strands];
  }
  const auto spare = std::ranges::find(strands_, 0U, &Strand::number);
  if (spare != strands_.end()) return *spare;
  return strands_.size() < most_strands ? strands_.emplace_back(strands_.size()) : *open_.back();
}

void Window::append(const Function* function, OpTraits traits, std::span<const std::byte> arguments,
                    const Domain* domain, const Origin& origin, std::span<const Use> uses) {
  Strand* const chosen = open_strand_for(uses);
  Strand& strand = chosen != nullptr ? *chosen : spare_strand(uses);
  ++strand.serial;
  strand.grew_at = ops_appended() + 1;
  ops_appended_.store(strand.grew_at, std::memory_order_relaxed);

  // The kernel, and how far back each buffer was last used: no address, scalar or extent.
  std::uint64_t signature = mix(static_cast<std::uint64_t>(traits.kind), reinterpret_cast<std::uintptr_t>(function));
  bool delays_a_task = traits.heavy && !strand.behind.empty();
  for (const Use& use : uses) {
    delays_a_task |= use.buffer->awaited_in == strand.number && (use.mode != Mode::read || use.buffer->is_token());
    const std::uint64_t last = std::exchange(use.buffer->last_op, strand.serial);
    signature = mix(signature, last == 0 ? ~last : strand.serial - last);
  }
  if (strand.loops.cuts_before(signature, strand.work ? strand.work->batch.ops.size() : 0)) close(strand);
  // In a graph, a heavy transfer would hold up all that follows the graph.
  const bool alone = traits.heavy && is_transfer(traits.kind);
  if (alone || delays_a_task) close(strand);

  if (strand.number == 0) open(strand);
  Work& work = *strand.work;
  work.batch.add_op(function, traits, arguments, domain, origin);
  for (const Use& use : uses) {
    use.buffer->held_in = strand.number;
    work.batch.add_access(work.slot_for(*use.buffer, use.buffer->in_window, strand.number), *use.region, use.offset,
                          use.mode);
  }
  if (alone) close(strand);
}

void Window::open(Strand& strand) {
  if (spares_.empty()) spares_.push_back(std::make_unique<Work>());
  strand.work = std::move(spares_.back());
  spares_.pop_back();
  strand.number = ++batches_opened_ * most_strands + strand.index;
  strand.opener = std::this_thread::get_id();
  open_.push_back(&strand);
  open_count_.store(static_cast<int>(open_.size()), std::memory_order_relaxed);
  oldest_open_ = open_.front()->number;
  wake_background();
}

void Window::close(Strand& strand) {
  if (std::exchange(strand.number, 0) == 0) return;
  closed_.push_back({std::move(strand.work)});
  for (Item& item : strand.behind) closed_.push_back(std::move(item));
  strand.behind.clear();
  open_.erase(std::ranges::find(open_, &strand));
  open_count_.store(static_cast<int>(open_.size()), std::memory_order_relaxed);
  oldest_open_ = open_.empty() ? 0 : open_.front()->number;
}

bool Window::close_neglected(std::uint64_t ops) {
  const std::size_t before = open_.size();
  for (Strand& strand : strands_) {
    if (strand.grew_at <= ops && strand.grew_at < ops_appended()) close(strand);
  }
  return open_.size() < before;
}

void Window::close_all() {
  while (!open_.empty()) close(*open_.front());
}

void Window::post(std::shared_ptr<HostTask> task) {
  if (engine_.is_crowded()) close_all();
  for (const HostTask::Claim& claim : task->claims()) {
    if (&claim.buffer->engine != &engine_) continue;
    if (Strand* holder = holder_of(*claim.buffer)) close(*holder);
  }
  while (Strand* own = callers_own()) close(*own);
  closed_.push_back({.task = std::move(task)});
}

void Window::post_behind(std::shared_ptr<HostTask> task) {
  Strand* strand = open_strand_for(task->claims());
  if (strand == nullptr) return closed_.push_back({.task = std::move(task)});
  for (const HostTask::Claim& claim : task->claims()) claim.buffer->held_in = claim.buffer->awaited_in = strand->number;
  strand->behind.push_back({.task = std::move(task)});
}

void Window::post_behind(ReadyWait wait) {
  Strand* strand = open_strand_for(std::span(&wait, 1));
  if (strand == nullptr) return closed_.push_back({.waits = {std::move(wait)}});
  wait.buffer->held_in = wait.buffer->awaited_in = strand->number;
  if (strand->behind.empty() || strand->behind.back().task) strand->behind.emplace_back();
  strand->behind.back().waits.push_back(std::move(wait));
}

Window::Item Window::pop(std::unique_ptr<Work> spent) {
  if (spent && spares_.size() < most_strands) spares_.push_back(std::move(spent));
  if (closed_.empty()) return {};
  Item item = std::move(closed_.front());
  closed_.pop_front();
  return item;
}

}  // namespace rill::detail
