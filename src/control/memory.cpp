// What users see of a device's memory, and do to it.
#include <mutex>
#include <rill/pinned.hpp>
#include <unordered_map>

#include "base/fork.hpp"
#include "runtime/process.hpp"
#include "runtime/recorder.hpp"

namespace rill {
namespace detail {
namespace {

struct PinnedAllocations {
  static PinnedAllocations& get() {
    static auto* const instance = new PinnedAllocations;
    return *instance;
  }

  std::mutex mutex;  ///< Guards `buffers`.
  std::unordered_map<void*, Ref<Buffer>> buffers;
};

}  // namespace

void* allocate_pinned(Device device, std::size_t count, std::size_t element_bytes) {
  const Origin origin{"PinnedAllocator", {}};
  refuse_in_forked_child();
  Engine& engine = device.engine();
  std::size_t size_bytes = 0;
  if (__builtin_mul_overflow(count, element_bytes, &size_bytes))
    fail<OutOfMemory>(origin, "{} elements of {} bytes overflow a size", count, element_bytes);
  if (Pool& pool = engine.pool(Space::host); size_bytes > pool.limit_bytes())
    fail<OutOfMemory>(origin, "{}", pool.describe_refusal(size_bytes));
  Ref<Buffer> buffer = engine.make_buffer(Space::host, 1, std::max<std::size_t>(size_bytes, 1));
  void* address = engine.reserve(*buffer, true, origin).get();
  const std::lock_guard lock(PinnedAllocations::get().mutex);
  PinnedAllocations::get().buffers.emplace(address, std::move(buffer));
  return address;
}

void free_pinned(void* address) noexcept {
  if (in_forked_child()) return;
  const std::lock_guard lock(PinnedAllocations::get().mutex);
  PinnedAllocations::get().buffers.erase(address);
}

void prefetch(const Handle& array, CallSite site) {
  const Origin origin{"prefetch", site};
  check_may_queue(origin);
  if (array.shape.size() == 0 || !Storage::of(array)->engine.backend().traits().own_memory) return;
  Engine& engine = Storage::of(array)->engine;
  // In a batch of its own, it holds up nothing else.
  engine.flush();
  Recorder recorder(engine, origin);
  recorder.check(*Storage::of(array), Mode::read);
  recorder.nothing(std::array{touch_of(array, Access::no_pointer, Mode::read)});
  recorder.commit();
  engine.flush();
}

}  // namespace detail

MemoryUse Device::memory() const {
  using detail::Space;
  detail::refuse_in_forked_child();
  detail::Pool& pool = engine_->pool(Space::device);
  const detail::Pool::Use use = pool.use();
  const detail::Pool::Use pinned =
      &engine_->pool(Space::host) == &pool ? detail::Pool::Use{} : engine_->pool(Space::host).use();
  return {use.used_bytes,     use.peak_bytes,      use.free_bytes,
          pool.limit_bytes(), engine_->away_bytes, pinned.used_bytes + pinned.free_bytes,
          engine_->evictions};
}

void Device::set_memory_limit(std::uint64_t size_bytes) const {
  const detail::Origin origin{"set_memory_limit", {}};
  detail::check_may_wait(origin);
  if (size_bytes == 0) detail::fail<SettingError>(origin, "the limit is 0, but it takes a positive number of bytes");
  detail::settle();
  engine_->with_lanes(origin, [&](detail::Lanes&) {
    engine_->pool(detail::Space::device).set_limit(std::min(size_bytes, info().memory_bytes));
  });
}

void Device::trim() const {
  detail::check_may_wait({"trim", {}});
  detail::settle();
  engine_->with_issue_lock([this] {
    detail::Pool& pool = engine_->pool(detail::Space::device);
    pool.trim(true);
    pool.set_limit(pool.limit_bytes());  // The device may have more room than when it was found full.
    engine_->pool(detail::Space::host).trim(true);
  });
}

}  // namespace rill
