#include "runtime/movers.hpp"

#include <algorithm>
#include <functional>

#include "runtime/activity.hpp"
#include "runtime/engine.hpp"
#include "runtime/eviction.hpp"
#include "runtime/taint.hpp"
#include "runtime/tile_run.hpp"
#include "runtime/workers.hpp"
#include "trace/trace.hpp"

namespace rill::detail {
namespace {

/// How a launch uses one of its buffers.
struct Need {
  Buffer* buffer;
  bool written = false;
  bool overwritten = true;  ///< Wholly, so its elements need not be brought.
  bool streamable = true;
};

std::vector<Need> needs_of(const Work& work, const Plan& plan, const Launch& launch) {
  std::vector<Need> needs;
  for (const Access& access : plan.accesses_of(launch)) {
    Buffer* buffer = &work.buffer_of(access);
    auto need = std::ranges::find(needs, buffer, &Need::buffer);
    if (need == needs.end()) need = needs.insert(need, {buffer});
    need->written |= access.writes();
    need->overwritten &= access.mode == Mode::overwrite && access.region == 0;
  }
  return needs;
}

template <class Range, class Projection>
std::uint64_t device_bytes(const Range& buffers, Projection buffer_of) {
  std::uint64_t total = 0;
  for (const auto& element : buffers) total += std::invoke(buffer_of, element)->device_bytes();
  return total;
}

class Mover final : public Task {
 public:
  Mover(const Work& work, const Plan& plan, const Launch& launch) : engine_(work.buffers.front()->engine) {
    ops_.append(work, plan.ops_of(launch));
  }
  ~Mover() override { let_go(); }

  void fetch(Buffer& buffer) {
    Fetch& added = fetches_.emplace_back(Fetch{&buffer, buffer.to_host(false)});
    added.block = engine_.pool(Space::device).acquire(buffer.size_bytes());
    added.transfer = std::make_unique<HostTransfer>(engine_, HostTransfer::up, buffer.size_bytes(), added.host.get());
    uses_.add(all_uses(*added.block));
  }

  void tile(const Work& work, const CachedPlan& cached, const Launch& launch, const std::vector<Need>& needs,
            Tiling tiling) {
    tiles_.emplace(work, cached, launch, std::move(tiling));
    for (const Need& need : needs) {
      if (need.buffer->away()) continue;
      uses_.add(need.written ? all_uses(*need.buffer->block()) : need.buffer->block()->writes);
      ++pinned_.emplace_back(need.buffer)->pins;
    }
  }

  Task* begin(const std::vector<Need>& needs) {
    const auto self = std::static_pointer_cast<Mover>(shared_from_this());
    for (const Need& need : needs) {
      if (need.buffer->away()) need.buffer->mover = self;
    }
    engine_.lanes().mark_all();
    engine_.add_holder(self);
    Workers::movers().post([self] { self->run(); });
    return this;
  }

 private:
  struct Fetch {
    Buffer* buffer;
    std::shared_ptr<void> host;
    std::unique_ptr<Block> block;
    std::unique_ptr<HostTransfer> transfer;
  };

  void run() {
    std::exception_ptr error;
    try {
      engine_.lanes().synchronize(uses_);
      const TracedSpan span(tiles_ ? Activity::tiles : Activity::transfer, ops_.batch.origins.back());
      for (const Fetch& fetch : fetches_) fetch.transfer->run(fetch.block->address);
      if (tiles_) tiles_->run();
    } catch (...) {
      error = std::current_exception();
    }
    engine_.with_issue_lock([&] {
      // After a fetch that failed, the launch's own attempt meets the cause.
      for (Fetch& fetch : fetches_) {
        if (!error && fetch.buffer->away()) fetch.buffer->place(std::move(fetch.block), false);
      }
      if (error && tiles_ && !engine_.lanes().fault()) {
        const Origin origin = ops_.batch.origins.back();
        const FailurePtr failure = report_failure(with_origin(error, origin), origin);
        for (const Op& op : ops_.batch.ops) mark_outputs(ops_, op, failure);
      }
      let_go();
      finish();
    });
    wake_waiters();
  }

  void let_go() noexcept {
    for (Buffer* buffer : std::exchange(pinned_, {})) --buffer->pins;
    for (Fetch& fetch : fetches_) {
      if (fetch.block) engine_.pool(Space::device).release(std::move(fetch.block));
    }
    fetches_.clear();
    tiles_.reset();
    ops_ = {};
  }

  Engine& engine_;
  Work ops_;  ///< Keeps the buffers alive.
  Points uses_;
  std::vector<Fetch> fetches_;
  std::optional<TileRun> tiles_;
  std::vector<Buffer*> pinned_;
};

/// Decides which buffers a map streams, and leaves those away.
void choose_streams(std::vector<Need>& needs, const Tiling& tiling, const Work& work, bool has_tail) {
  constexpr std::uint64_t cost_of_a_run_bytes = 1 << 20;
  Engine& engine = needs.front().buffer->engine;
  const std::uint64_t room_bytes = engine.pool(Space::device).room_bytes();
  const bool all_fits = device_bytes(needs, &Need::buffer) <= room_bytes;
  for (const Tiling::Operand& operand : tiling.operands) {
    Need& need = *std::ranges::find(needs, &work.buffer_of(operand.access), &Need::buffer);
    // A tail reads from memory what the launch has just written.
    need.streamable &= operand.is_in_order() && !(has_tail && need.written);
    // The smallest tile can be large: a result's indices stay together, and may lie far apart.
    const auto least_bytes =
        static_cast<std::uint64_t>(tiling.scratch_bytes(operand, {0, std::min(tiling.granule, tiling.units)}));
    need.streamable &= !all_fits || least_bytes * tiling.operands.size() <= TileRun::scratch_limit_bytes(engine) / 2;
    // One that fits comes to the device once streaming it has cost as much.
    need.streamable &= !all_fits || need.buffer->streamed_bytes < need.buffer->size_bytes() + 2 * cost_of_a_run_bytes;
    need.buffer->streamed_bytes += element_count(operand.region) * operand.element_bytes / 2 + cost_of_a_run_bytes;
  }
  // The tiles need room beside what stays. New buffers give way first, since they have nothing to move.
  std::uint64_t staying_bytes = 0;
  for (Need& need : needs) {
    need.streamable &= need.buffer->device_bytes() > 0 && need.buffer->pins == 0;
    if (!need.streamable || !need.buffer->away()) staying_bytes += need.buffer->device_bytes();
  }
  for (const bool bound : {false, true}) {
    for (const Need& need : needs) {
      if (staying_bytes + TileRun::scratch_limit_bytes(engine) <= room_bytes) return;
      if (!need.streamable || need.buffer->away() || (need.buffer->block() != nullptr) != bound) continue;
      bound ? evict(*need.buffer) : static_cast<void>(need.buffer->to_host(true));
      staying_bytes -= need.buffer->device_bytes();
    }
  }
}

}  // namespace

bool may_need_movers(const Work& work) {
  if (work.buffers.empty()) return false;
  Pool& pool = work.buffers.front()->engine.pool(Space::device);
  return pool.make_room && (std::ranges::any_of(work.buffers, &Buffer::away) ||
                            device_bytes(work.buffers, &Ref<Buffer>::get) > pool.room_bytes());
}

std::vector<Task*> running_movers(const Work& work) {
  std::vector<Task*> movers;
  for (const Ref<Buffer>& buffer : work.buffers) {
    if (buffer->mover && !buffer->mover->finished()) movers.push_back(buffer->mover.get());
  }
  return movers;
}

bool needs_a_mover(const Work& work, const Plan& plan, const Launch& launch) {
  const std::vector<Need> needs = needs_of(work, plan, launch);
  return std::ranges::any_of(needs, &Buffer::away, &Need::buffer) ||
         device_bytes(needs, &Need::buffer) > work.buffers.front()->engine.pool(Space::device).room_bytes();
}

StartedMover start_mover(const Work& work, const CachedPlan& cached, const Launch& launch) {
  Engine& engine = work.buffers.front()->engine;
  ++engine.pool(Space::device).clock;
  std::vector<Need> needs = needs_of(work, cached.plan, launch);
  for (const Need& need : needs) need.buffer->touch();
  const bool has_code = launch.kernel != Launch::no_kernel && cached.kernels[launch.kernel]->code;
  auto tiling = has_code ? tiling_of(cached.plan, launch, work.batch) : std::nullopt;
  if (tiling) choose_streams(needs, *tiling, work, cached.plan.kernels[launch.kernel].form.tail_steps > 0);

  const auto mover = std::make_shared<Mover>(work, cached.plan, launch);
  bool fetches = false;
  bool streams = false;
  for (const Need& need : needs) {
    Buffer& buffer = *need.buffer;
    const bool away = buffer.away();
    if (away && tiling && need.streamable) {
      streams = true;
    } else if (away && need.overwritten) {
      buffer.place(engine.pool(Space::device).acquire(buffer.size_bytes()), false);
      buffer.bind(true);
    } else if (!away || work.has_fetched) {
      buffer.bind(false);
    } else {
      mover->fetch(buffer);
      fetches = true;
    }
  }
  if (!fetches && !streams) return {nullptr, false};
  if (!fetches) mover->tile(work, cached, launch, needs, std::move(*tiling));
  return {mover->begin(needs), !fetches};
}

}  // namespace rill::detail
