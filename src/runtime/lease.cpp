#include "runtime/lease.hpp"

#include <mutex>
#include <optional>

#include "base/interval_index.hpp"
#include "runtime/activity.hpp"
#include "runtime/engine.hpp"
#include "runtime/process.hpp"
#include "runtime/watch.hpp"
#include "runtime/workers.hpp"

namespace rill::detail {
namespace {

bool conflict(const Footprint& a, const Footprint& b) {
  if ((!a.written && !b.written) || a.end <= b.begin || b.end <= a.begin) return false;
  return a.element_bytes != b.element_bytes || a.begin % a.element_bytes != b.begin % b.element_bytes ||
         may_overlap(a.elements, b.elements);
}

/// The last Op on a foreign buffer: it follows all the others, and gives the memory back.
class Lease final : public HostTask {
 public:
  Lease(Buffer& buffer, const Footprint& footprint, std::function<void()> give_back, const Origin& origin)
      : HostTask(origin), engine_(buffer.engine), footprint_(footprint), give_back_(std::move(give_back)) {
    add_claim(buffer, {}, Mode::overwrite, Where::unmarked);
  }

  /// Enters it among the leases, and makes `first_use` follow those that are ending. Throws if one is in the way.
  void begin(Task& first_use) {
    const std::lock_guard lock(all().mutex);
    const List::Interval bytes{footprint_.begin, std::max(footprint_.begin, footprint_.end)};
    all().leases.for_each_near(bytes, [&](const auto& other) {
      if (!conflict(footprint_, other->footprint_)) return;
      if (other->ending_) return first_use.follow(*other);
      fail<Error>(origin(), "the elements overlap those of {}, and one of the two may write; slice that one instead",
                  describe(other->origin()));
    });
    place_ = all().leases.add(bytes, self());
  }

  /// The caller may hold the window's mutex, so a worker posts the task. The next poll calls it, for all that have
  /// ended.
  void end() {
    constexpr std::int64_t weight = 16;
    if (finished()) return;
    ticket_.emplace(weight);
    ending_ = true;
    std::unique_lock lock(all().ended_mutex);
    all().ended.push_back(self());
    if (all().ended.size() > 1) return;
    lock.unlock();
    watch({&all(), 0}, 0, [] { return true; }, [busy = Busy()] { Workers::concurrent().post(post_ended); });
  }

  void cancel() {
    {
      const std::lock_guard lock(all().mutex);
      all().leases.erase(place_);
    }
    release(nullptr);
    start_ready_tasks();
  }

 private:
  using List = IntervalIndex<std::shared_ptr<Lease>>;

  struct All {
    std::mutex mutex;  ///< Guards the list.
    List leases;
    std::mutex ended_mutex;  ///< Guards `ended`, and is taken under any other.
    std::vector<std::shared_ptr<Lease>> ended;
  };

  static All& all() {
    static auto* const instance = new All;
    return *instance;
  }

  std::shared_ptr<Lease> self() { return std::static_pointer_cast<Lease>(shared_from_this()); }

  static void post_ended() {
    std::unique_lock ended_lock(all().ended_mutex);
    const auto ended = std::exchange(all().ended, {});
    ended_lock.unlock();
    for (const auto& lease : ended) {
      const std::lock_guard lock(lease->engine_.window().mutex());
      lease->engine_.window().post(lease);
    }
    const Engine* flushed = nullptr;
    for (const auto& lease : ended) {
      if (std::exchange(flushed, &lease->engine_) != &lease->engine_) lease->engine_.flush();
    }
  }

  void start() override {
    // It fails only on a device that is lost, which runs nothing more.
    acquire();
    // The owner's code may block, and the thread that polls must not.
    watch_devices([lease = self()](const FailurePtr&) {
      lease->cancel();
      Workers::owners().post([lease] { lease->give_back(); });
    });
  }

  void give_back() {
    try {
      const HostFunctionScope scope(ticket_->number());
      std::exchange(give_back_, nullptr)();
    } catch (...) {
      report_failure(std::current_exception(), origin());
    }
    ticket_.reset();
  }

  Engine& engine_;
  const Footprint footprint_;
  std::function<void()> give_back_;
  List::Place place_;
  std::atomic<bool> ending_{false};
  std::optional<Ticket> ticket_;
};

}  // namespace

std::shared_ptr<void> take_lease(Buffer& buffer, const Footprint& footprint, std::function<void()> give_back,
                                 const Origin& origin) {
  Ticket::throttle();
  const auto lease = std::make_shared<Lease>(buffer, footprint, std::move(give_back), origin);
  const auto first_use = std::make_shared<Task>();
  lease->begin(*first_use);
  buffer.engine.with_issue_lock([&] { buffer.claim({}, Mode::update, first_use, true); });
  first_use->unblock();
  start_ready_tasks();
  return {lease.get(), [lease](void*) { lease->end(); }};
}

void cancel_lease(std::shared_ptr<void> lease) { static_cast<Lease*>(lease.get())->cancel(); }

}  // namespace rill::detail
