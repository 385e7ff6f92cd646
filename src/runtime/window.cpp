#include "runtime/window.hpp"

#include "base/bytes.hpp"
#include "runtime/process.hpp"

namespace rill::detail {

void Window::append(const Function* function, OpTraits traits, std::span<const std::byte> arguments,
                    const Domain* domain, const Origin& origin, std::span<const Use> uses) {
  const std::uint64_t serial = ops_appended() + 1;
  ops_appended_.store(serial, std::memory_order_relaxed);

  // The kernel, and how far back each buffer was last used: no address, scalar or extent.
  std::uint64_t signature = mix(static_cast<std::uint64_t>(traits.kind), reinterpret_cast<std::uintptr_t>(function));
  bool delays_a_task = traits.heavy && !(behind_.empty() && waits_.empty());
  for (const Use& use : uses) {
    delays_a_task |= use.buffer->awaited_in == batch_number_ && (use.mode != Mode::read || use.buffer->is_token());
    const std::uint64_t last = std::exchange(use.buffer->last_op, serial);
    signature = mix(signature, last == 0 ? ~last : serial - last);
  }
  // In a graph, a heavy transfer would hold up all that follows the graph.
  const bool alone = traits.heavy && is_transfer(traits.kind);
  if (loops_.cuts_before(signature, open_->batch.ops.size()) || alone || delays_a_task) close();

  Work& work = *open_;
  work.batch.add_op(function, traits, arguments, domain, origin);
  for (const Use& use : uses) {
    work.batch.add_access(work.slot_for(*use.buffer, use.buffer->in_window, batch_number_), *use.region, use.offset,
                          use.mode);
  }
  if (alone) {
    close();
  } else if (work.batch.ops.size() == 1) {
    open_batch_ = batch_number_;
    wake_background();
  }
}

void Window::close() {
  if (open_->empty()) return;
  closed_.push_back({std::exchange(open_, spare_ ? std::move(spare_) : std::make_unique<Work>()), nullptr});
  for (auto& task : behind_) closed_.push_back({nullptr, std::move(task)});
  behind_.clear();
  if (!waits_.empty()) closed_.push_back({.waits = std::exchange(waits_, {})});
  ++batch_number_;
  open_batch_ = 0;
}

void Window::post(std::shared_ptr<HostTask> task) {
  close();
  closed_.push_back({nullptr, std::move(task)});
}

void Window::post_behind(std::shared_ptr<HostTask> task) {
  if (open_->empty()) return post(std::move(task));
  for (const HostTask::Claim& claim : task->claims()) claim.buffer->awaited_in = batch_number_;
  behind_.push_back(std::move(task));
}

void Window::post_behind(ReadyWait wait) {
  if (!open_->empty()) wait.buffer->awaited_in = batch_number_;
  (open_->empty() ? closed_.emplace_back().waits : waits_).push_back(std::move(wait));
}

Window::Item Window::pop(std::unique_ptr<Work> spent) {
  if (spent) spare_ = std::move(spent);
  if (closed_.empty()) return {};
  Item item = std::move(closed_.front());
  closed_.pop_front();
  return item;
}

}  // namespace rill::detail
