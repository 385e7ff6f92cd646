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
  for (const Use& use : uses) {
    const std::uint64_t last = std::exchange(use.buffer->last_op, serial);
    signature = mix(signature, last == 0 ? ~last : serial - last);
  }
  // In a graph, a heavy transfer would hold up all that follows the graph.
  const bool alone = traits.heavy && is_transfer(traits.kind);
  if (loops_.cuts_before(signature, open_->batch.ops.size()) || alone) close();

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
  ++batch_number_;
  open_batch_ = 0;
}

void Window::post(std::shared_ptr<HostTask> task) {
  close();
  closed_.push_back({nullptr, std::move(task)});
}

Window::Item Window::pop(std::unique_ptr<Work> spent) {
  if (spent) spare_ = std::move(spent);
  if (closed_.empty()) return {};
  Item item = std::move(closed_.front());
  closed_.pop_front();
  return item;
}

}  // namespace rill::detail
