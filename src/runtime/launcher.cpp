#include "runtime/launcher.hpp"

#include "base/bytes.hpp"
#include "base/settings.hpp"
#include "trace/trace.hpp"

namespace rill::detail {
namespace {

constexpr int no_lane = -1;

Command command_of(const CachedPlan& cached, const Launch& launch) {
  const Code* code = launch.kernel == Launch::no_kernel ? nullptr : cached.kernels[launch.kernel]->code.get();
  return {code, launch.first_byte, launch.size_bytes, priority_of(launch.lane)};
}

bool is_better_unbaked(const Plan& plan, std::uint64_t size_bytes) {
  constexpr std::size_t few_launches = 32;
  const auto& launches = plan.launches;
  // That covers a heavy transfer, which comes in a batch of its own.
  if (launches.size() == 1) return true;
  // Long kernels hide the cost of their launches, but not the gap between two graphs.
  if (launches.size() <= 4 && launches[0].heavy && size_bytes >= 64 << 20) return true;
  // A graph ends as a whole, which would tie together streams that should end apart.
  return launches.size() < few_launches && std::ranges::any_of(launches, &Launch::heavy) &&
         std::ranges::any_of(
             launches, [](const Launch& launch) { return launch.lane >= named_lanes[0]; }) &&
         std::ranges::any_of(launches, [&](const Launch& launch) { return launch.lane != launches[0].lane; });
}

bool is_loop_free(const Plan& plan, const Launch& launch) {
  return launch.kernel != Launch::no_kernel && launch.lane < named_lanes[0] &&
         std::ranges::all_of(plan.kernels[launch.kernel].steps, &Function::is_loop_free);
}

/// Whether each of its launches is sure to end within microseconds.
bool is_brief(const Plan& plan, const Batch& batch) {
  constexpr std::int64_t few_indices = 1 << 21;
  return std::ranges::all_of(plan.launches, [&](const Launch& launch) {
    if (!is_loop_free(plan, launch)) return false;
    if (!launch.heavy) return true;
    const Op& op = batch.ops[plan.ops_of(launch).front()];
    if (const Domain* domain = batch.domain_of(op)) return domain->count <= few_indices;
    return launch.kind == OpKind::index && load<std::int64_t>(&batch.arguments[op.first_byte]) <= few_indices;
  });
}

/// A branch costs a graph more than a brief kernel takes, so those that follow nothing take turns on a few.
std::vector<GraphSpec::Edge> graph_edges(const Plan& plan) {
  constexpr std::size_t branches = 4;
  std::vector<GraphSpec::Edge> edges;
  std::vector<std::uint32_t> brief_roots;
  for (std::uint32_t at = 0; at < plan.launches.size(); ++at) {
    const auto parents = plan.edges_of(plan.launches[at]);
    for (const std::uint32_t parent : parents) edges.push_back({parent, at});
    if (!parents.empty() || plan.launches[at].heavy || !is_loop_free(plan, plan.launches[at])) continue;
    if (brief_roots.size() >= branches) edges.push_back({brief_roots[brief_roots.size() - branches], at});
    brief_roots.push_back(at);
  }
  return edges;
}

}  // namespace

Launcher::Launcher(Backend& backend, Lanes& lanes, Statistics& statistics, Pool& pool)
    : backend_(backend),
      lanes_(lanes),
      statistics_(statistics),
      bakes_(settings().replay && backend.traits().baking != BackendTraits::Baking::never),
      pool_(pool) {}

template <class Issue>
Point Launcher::watched(const Work& work, const Plan& plan, int launch, int lane, Issue issue) {
  if (!anyone_watches.load(std::memory_order_relaxed)) [[likely]]
    return issue();
  const Profiler* profiler = attached_profiler();
  if (profiler != nullptr) {
    const Launch& first = plan.launches[std::max(launch, 0)];
    const std::string name = (launch == Timeline::replay ? "replay from " : "") + name_of(plan, first, work.batch);
    profiler->push(describe(Origin{name.c_str(), work.batch.origins[plan.ops_of(first).front()].site}).c_str());
  }
  const std::unique_ptr<const Profiler, void (*)(const Profiler*)> pushed(profiler,
                                                                          [](const Profiler* own) { own->pop(); });
  if (timeline_) timeline_->before(lane);
  const Point point = issue();
  if (timeline_) timeline_->after(lane, launch);
  return point;
}

Task* Launcher::prepare_trace(KernelTable& kernels) {
  if (TraceFile::get() == nullptr) return nullptr;
  if (!timeline_) timeline_ = std::make_unique<Timeline>(backend_, lanes_, kernels, *TraceFile::get());
  return timeline_->missing_kernel();
}

std::optional<Launcher::Stop> Launcher::launch(const Work& work, CachedPlan& cached, std::size_t count) {
  const Plan& plan = cached.plan;
  if (timeline_) timeline_->begin_batch(work, cached);
  if (uses_.size() < work.buffers.size()) uses_.resize(work.buffers.size());
  for (const Access& access : plan.accesses) ++uses_[access.slot].accesses_left;

  std::uint64_t key = 0;
  std::uint64_t fresh_bytes = 0;
  std::uint64_t all_bytes = 0;
  for (std::uint32_t slot = 0; bakes_ && slot < work.buffers.size(); ++slot) {
    if (uses_[slot].accesses_left == 0) continue;
    const Block* block = work.buffers[slot]->block();
    key = mix(key, block == nullptr ? 1 : reinterpret_cast<std::uintptr_t>(block->address));
    all_bytes += work.buffers[slot]->device_bytes();
    fresh_bytes += block == nullptr ? work.buffers[slot]->size_bytes() : 0;
  }
  // A graph needs all its new buffers at once; launches take them in turn.
  const bool fits =
      fresh_bytes <= std::min<std::uint64_t>(pool_.room_bytes() / 8, 256 << 20) && all_bytes <= pool_.room_bytes();
  const bool as_graph = bakes_ && count == plan.launches.size() && fits && !is_better_unbaked(plan, all_bytes);

  std::optional<Stop> stop;
  BakedGraphs::Instance* instance = as_graph ? cached.graphs.choose(key) : nullptr;
  if (instance != nullptr && replay(work, plan, *instance)) {
    statistics_.replayed_ops += plan.ops.size();
  } else {
    stop = launch_each(work, cached, count);
  }
  for (std::uint32_t slot = 0; slot < work.buffers.size(); ++slot) commit(work, slot);
  lanes_.end_batch(work.batch.origins);
  if (timeline_) timeline_->end_batch();
  const std::size_t launched = stop ? stop->launch : count;
  statistics_.launches += launched;
  statistics_.ops += launched < plan.launches.size() ? plan.launches[launched].first_op : plan.ops.size();
  if (as_graph && !stop && cached.graphs.wants_another()) bake(cached, key);
  return stop;
}

bool Launcher::replay(const Work& work, const Plan& plan, BakedGraphs::Instance& instance) {
  fill_arguments(plan, work.batch, arguments_);
  instance.addresses.resize(work.buffers.size());
  lanes_taken_ = 0;
  const int first = plan.launches[0].lane;
  const int lane = first >= named_lanes[0] ? first : choose_lane(work, plan.accesses, false);
  ++pool_.clock;
  for (const Ref<Buffer>& buffer : work.buffers) buffer->touch();
  try {
    for (const Launch& launch : plan.launches) {
      for (const Access& access : plan.accesses_of(launch)) {
        const Block& block = work.buffer_of(access).bind(access.writes(), instance.addresses[access.slot]);
        instance.addresses[access.slot] = block.address;
        prepare(access, launch, block, lane);
      }
    }
    const Point point =
        watched(work, plan, Timeline::replay, lane, [&] { return lanes_.replay(lane, *instance.graph, arguments_); });
    for (const Access& access : plan.accesses) note(access, point);
    return true;
  } catch (...) {
    return false;  // If the cause lasts, launch_each meets it, and knows which Op to blame.
  }
}

std::optional<Launcher::Stop> Launcher::launch_each(const Work& work, const CachedPlan& cached, std::size_t count) {
  fill_arguments(cached.plan, work.batch, arguments_);
  points_.resize(count);
  device_lanes_.fill(no_lane);
  lanes_taken_ = 0;
  brief_ = is_brief(cached.plan, work.batch);
  // Where launches always go out one by one, brief ones end before the next is queued, and each lane costs a mark.
  if (brief_ && backend_.traits().baking == BackendTraits::Baking::never)
    device_lanes_.fill(choose_lane(work, cached.plan.accesses, false));
  for (std::size_t at = 0; at < points_.size(); ++at) {
    try {
      launch_one(work, cached, at);
    } catch (...) {
      return Stop{at, std::current_exception()};
    }
  }
  return std::nullopt;
}

void Launcher::launch_one(const Work& work, const CachedPlan& cached, std::size_t at) {
  const Launch& launch = cached.plan.launches[at];
  const auto accesses = cached.plan.accesses_of(launch);
  Command command = command_of(cached, launch);
  command.brief = brief_;
  if (command.code == nullptr && launch.kernel != Launch::no_kernel)
    std::rethrow_exception(cached.kernels[launch.kernel]->error);

  int& lane = device_lanes_[launch.lane];
  if (lane == no_lane)
    lane = launch.lane >= backend_.traits().lanes ? launch.lane : choose_lane(work, accesses, launch.heavy && !brief_);
  ++pool_.clock;
  for (const Access& access : accesses) work.buffer_of(access).touch();
  for (const Access& access : accesses) prepare(access, launch, work.buffer_of(access).bind(access.writes()), lane);
  for (const std::uint32_t parent : cached.plan.edges_of(launch)) lanes_.wait(lane, points_[parent]);
  points_[at] = watched(work, cached.plan, static_cast<int>(at), lane,
                        [&] { return lanes_.run(lane, command, arguments_.data()); });
  if (launch.signals) lanes_.mark(lane);

  for (const Access& access : accesses) {
    note(access, points_[at]);
    if (--uses_[access.slot].accesses_left > 0 || work.batch.dead[access.slot] == 0) continue;
    commit(work, access.slot);
    work.buffer_of(access).unbind();
  }
}

/// Continues the lane that wrote one of the buffers if it can, since that needs no wait.
int Launcher::choose_lane(const Work& work, std::span<const Access> accesses, bool heavy) {
  const int lanes = settings().lanes ? backend_.traits().lanes : 1;
  const auto take = [&](int lane) {
    const bool free = lane < lanes && (lanes_taken_ >> lane & 1) == 0;
    lanes_taken_ |= free ? 1U << lane : 0;
    return free;
  };
  for (const Access& access : accesses) {
    const Block* block = work.buffer_of(access).block();
    if (block != nullptr && !block->writes.empty() && take(block->writes.begin()->lane))
      return block->writes.begin()->lane;
  }
  int lane = heavy ? ++next_lane_ %= lanes : 0;
  while (!take(lane)) lane = (lane + 1) % lanes;
  return lane;
}

void Launcher::prepare(const Access& access, const Launch& launch, const Block& block, int lane) {
  if (access.offset != Access::no_pointer)
    add_to_pointer(&arguments_[launch.first_byte + access.offset], reinterpret_cast<std::uintptr_t>(block.address));
  lanes_.wait(lane, block.writes);
  if (access.writes()) lanes_.wait(lane, block.reads);
}

void Launcher::note(const Access& access, Point point) {
  (access.writes() ? uses_[access.slot].writes : uses_[access.slot].reads).add(point);
}

void Launcher::commit(const Work& work, std::uint32_t slot) {
  Uses& uses = uses_[slot];
  Block* block = work.buffers[slot]->block();
  // An eviction has waited for its uses.
  if (block != nullptr && !uses.writes.empty()) {
    block->writes = uses.writes;
    block->reads = uses.reads;
  } else if (block != nullptr && !uses.reads.empty()) {
    block->reads.add(uses.reads);
  }
  uses.writes.clear();
  uses.reads.clear();
  uses.accesses_left = 0;
}

void Launcher::bake(CachedPlan& cached, std::uint64_t key) {
  GraphSpec spec{.edges = graph_edges(cached.plan), .arguments = arguments_};
  for (const Launch& launch : cached.plan.launches) spec.commands.push_back(command_of(cached, launch));
  // A library's handle serves one thread at a time, and its owner may destroy it after the next wait.
  const bool at_once =
      backend_.traits().baking == BackendTraits::Baking::at_once ||
      std::ranges::any_of(cached.plan.kernels, [](const KernelSpec& kernel) { return kernel.steps[0]->calls_library; });
  cached.graphs.bake(backend_, std::move(spec), key, at_once);
  ++statistics_.bakes;
}

}  // namespace rill::detail
