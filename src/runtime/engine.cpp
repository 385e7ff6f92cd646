#include "runtime/engine.hpp"

#include "backend/providers.hpp"
#include "base/host.hpp"
#include "base/settings.hpp"
#include "base/sweep.hpp"
#include "runtime/activity.hpp"
#include "runtime/eviction.hpp"
#include "runtime/hold.hpp"
#include "runtime/process.hpp"
#include "runtime/ready.hpp"
#include "runtime/watch.hpp"

namespace rill::detail {

Engine::Engine(std::string name, std::string_view kind, std::unique_ptr<Backend> backend, int of_its_kind)
    : name_(std::move(name)),
      kind_(kind),
      backend_((start_watching(nvtx_profiler()), std::move(backend))),
      lanes_(*backend_, name_),
      device_pool_(*backend_, lanes_, Space::device,
                   std::min(backend_->info().memory_bytes, settings().memory_limit_bytes.value_or(~0ULL)), name_),
      host_pool_(*backend_, lanes_, Space::host,
                 settings().pinned_limit_bytes.value_or(host_memory_bytes() / 2 / of_its_kind),
                 "the pinned memory of " + name_ + " (RILL_PINNED_LIMIT)"),
      executor_(*backend_, lanes_, device_pool_),
      outside_(make_token()) {
  if (backend_->traits().own_memory)
    device_pool_.make_room = [this](std::size_t wanted) { return evict(*this, wanted); };
}

namespace {

/// Beyond this the system would sooner kill the process than refuse it memory.
std::uint64_t most_away_bytes() { return host_memory_bytes() / 4 * 3; }

}  // namespace

std::uint64_t Engine::largest_array_bytes() const {
  return std::max(device_pool_.limit_bytes(), backend_->traits().own_memory ? most_away_bytes() : 0);
}

std::shared_ptr<void> Engine::allocate_away(std::size_t size_bytes) {
  static std::atomic<std::uint64_t> of_all_devices{0};
  std::shared_ptr<void> memory =
      of_all_devices + size_bytes <= most_away_bytes() ? allocate_on_host(size_bytes) : nullptr;
  if (!memory) {
    throw OutOfMemory(fmt::format("{}, and the host has none: evicted arrays use {} of the {} allowed",
                                  device_pool_.describe_refusal(size_bytes), of_all_devices.load(), most_away_bytes()));
  }
  of_all_devices += size_bytes;
  away_bytes += size_bytes;
  return {memory.get(), [this, memory, size_bytes](void*) mutable {
            of_all_devices -= size_bytes;
            away_bytes -= size_bytes;
            memory = nullptr;
          }};
}

std::unique_ptr<Channel> Engine::take_channel() {
  const std::lock_guard lock(channel_mutex_);
  if (channels_.empty()) return backend_->open_channel();
  std::unique_ptr<Channel> channel = std::move(channels_.back());
  channels_.pop_back();
  return channel;
}

void Engine::keep_channel(std::unique_ptr<Channel> channel) {
  const std::lock_guard lock(channel_mutex_);
  channels_.push_back(std::move(channel));
}

void Engine::wait_for_task(const Task& task) {
  wait_until([&] { return task.finished(); });
}

void Engine::add_holder(std::shared_ptr<Task> task) {
  sweep_when_full(holders_, [](const auto& holder) { return holder->finished(); });
  holders_.push_back(std::move(task));
}

std::vector<Task*> Engine::holders() {
  std::vector<Task*> unfinished;
  for (const auto& holder : holders_) {
    if (!holder->finished()) unfinished.push_back(holder.get());
  }
  return unfinished;
}

Ref<Buffer> Engine::make_token() {
  Ref<Buffer> token = make_buffer(Space::device, 0, 0);
  token->adopt(std::make_unique<Block>());
  return token;
}

void Engine::check_addresses(const Origin& origin) const {
  if (!backend_->traits().real_addresses)
    fail<DeviceError>(
        origin, "the memory of {} has no addresses that other code can use; copy to or from another device", name());
}

bool Engine::needs_handshake(ForeignStream stream, const Origin& origin) const {
  if (stream.number() < -1) {
    fail<Error>(origin,
                "the stream is {}, but it takes 1 or 2 for a default stream, -1 for none, or a stream's address",
                stream.number());
  }
  return backend_->traits().foreign_streams && stream != ForeignStream::none();
}

Engine::Reserved Engine::reserve(Buffer& buffer, bool idle, const Origin& origin) {
  Points uses;
  std::byte* address = nullptr;
  std::shared_ptr<Task> holder;
  const auto bind = [&] {
    const Block& block = idle ? buffer.bind_idle() : buffer.bind(false);
    if (idle) uses = all_uses(block);
    address = block.address;
    ++buffer.pins;
    if (idle && buffer.device_bytes() > 0) add_holder(holder = std::make_shared<Task>());
  };
  blaming(origin, [&] {
    try {
      with_buffer_at_rest(buffer, bind);
    } catch (const OutOfMemory&) {
      if (HostFunctionScope::ticket() != 0) throw;
      settle();  // Ops that are still queued hold on to the arrays that the program has dropped.
      with_buffer_at_rest(buffer, bind);
    }
  });
  Reserved reserved(address, [&buffer, holder](std::byte*) {
    --buffer.pins;
    if (!holder) return;
    holder->finish();
    wake_waiters();
    start_ready_tasks();
  });
  wait_for_points(lanes_, uses);
  return reserved;
}

Points Engine::issue(bool throttled) {
  Points overdue;
  {
    const std::lock_guard lock(issue_mutex_);
    for (Window::Item item;;) {
      {
        const std::lock_guard window_lock(window_.mutex());
        item = window_.pop(std::move(item.work));
      }
      if (item.work) {
        run_or_hold(*this, *item.work);
        ++unthrottled_batches_;
      } else if (item.task) {
        std::exchange(item.task, nullptr)->enter(*this);
      } else if (!item.waits.empty()) {
        enter_waits(*this, std::exchange(item.waits, {}));
      } else {
        break;
      }
    }
    if (throttled) {
      overdue = lanes_.take_overdue();
      unthrottled_batches_ = 0;
    }
  }
  backend_->start();
  start_ready_tasks();
  return overdue;
}

void Engine::issue_and_throttle() {
  ++callers_;
  const std::unique_ptr<std::atomic<int>, void (*)(std::atomic<int>*)> leave(&callers_, [](auto* count) { --*count; });
  wait_for_points(lanes_, issue(true));
  Ticket::throttle();
}

void Engine::flush() {
  {
    const std::lock_guard lock(window_.mutex());
    window_.close_all();
  }
  issue(false);
}

Points Engine::last_marks() {
  return with_issue_lock([this] { return lanes_.last_marks(); });
}

void Engine::drain() { wait_for_points(lanes_, last_marks()); }

bool Engine::tick() {
  const int trickle_ticks = 5 * window_.open_count();  // Threads take turns to fill their batches.
  const std::uint64_t batch = window_.oldest_open();
  const std::uint64_t ops = window_.ops_appended();
  const bool grew = std::exchange(last_tick_.ops, ops) != ops;
  const bool same = std::exchange(last_tick_.batch, callers_ > 0 ? 0 : batch) == batch && callers_ == 0;
  last_tick_.age = same && batch != 0 ? last_tick_.age + 1 : 0;
  if (last_tick_.age > 0 && (!grew || (last_tick_.age >= trickle_ticks && lanes_.reached(last_marks())))) flush();
  constexpr unsigned ticks_between_looks = 8;
  const bool looks = ++last_tick_.count % ticks_between_looks == 0;
  if (looks) issue_neglected();
  const bool watching = looks && any_blocked_ && look_for_a_fault();
  return grew || batch != 0 || watching;
}

/// The window as a whole never rests while some thread keeps adding to it.
void Engine::issue_neglected() {
  const auto [batch, ops] = std::exchange(last_look_, {window_.oldest_open(), window_.ops_appended()});
  if (batch == 0 || batch != last_look_.batch) return;
  std::unique_lock lock(window_.mutex());
  const bool any = window_.close_neglected(ops);
  lock.unlock();
  if (any) issue(false);
}

void Engine::note_blocked(const std::shared_ptr<HostTask>& task) {
  sweep_when_full(blocked_, [](const auto& old) { return old.expired(); });
  blocked_.push_back(task);
  any_blocked_ = true;
  wake_background();
}

/// Nobody else asks the device while all its waiters are behind an outside event. Returns whether it is still working.
bool Engine::look_for_a_fault() {
  const bool idle = lanes_.reached(last_marks());
  const FailurePtr fault = lanes_.fault();
  std::vector<std::weak_ptr<HostTask>> abandoned;
  with_issue_lock([&] {
    if (fault) abandoned.swap(blocked_);
    while (!blocked_.empty() && blocked_.back().expired()) blocked_.pop_back();
    any_blocked_ = !blocked_.empty();
  });
  for (const auto& entry : abandoned) {
    if (const auto task = entry.lock()) task->abandon(fault);
  }
  return !idle;
}

}  // namespace rill::detail
