#include "runtime/executor.hpp"

#include "base/settings.hpp"
#include "plan/tile.hpp"
#include "runtime/engine.hpp"
#include "runtime/movers.hpp"
#include "runtime/taint.hpp"

namespace rill::detail {

namespace {

bool is_out_of_memory(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const OutOfMemory&) {
    return true;
  } catch (...) {
    return false;
  }
}

Task& finished_task() {
  static auto* const task = new Task;
  task->finish();
  return *task;
}

/// Those of that launch and the later ones.
Work ops_from(const Work& work, const Plan& plan, std::size_t launch) {
  Work rest;
  rest.has_fetched = work.has_fetched && launch == 0;
  if (launch < plan.launches.size()) rest.append(work, std::span(plan.ops).subspan(plan.launches[launch].first_op));
  return rest;
}

}  // namespace

Executor::Executor(Backend& backend, Lanes& lanes, Pool& pool)
    : lanes_(lanes),
      options_{.lanes = settings().lanes ? backend.traits().lanes : 1, .vector_bytes = backend.traits().vector_bytes},
      kernels_(backend),
      fusion_(kernels_, backend.traits().bytes_per_second, pool),
      launcher_(backend, lanes, statistics_, pool) {}

Statistics Executor::statistics() const {
  Statistics result = statistics_;
  result.plans = plans_.plans_made();
  result.kernels = kernels_.size();
  return result;
}

std::vector<Task*> Executor::run(Work& work, bool may_move) {
  std::vector<Task*> compiles = running_movers(work);
  while (!work.empty() && compiles.empty()) {
    if (lanes_.fault()) {
      work.clear();
    } else if (!touches_marks(work)) {
      compiles = run_unmarked(work, may_move);
    } else {
      const bool has_fetched = work.has_fetched;
      Work head = take_runnable(work);
      head.has_fetched = has_fetched;
      if (!head.empty()) compiles = run_unmarked(head, may_move);
      if (head.empty()) continue;
      head.append(work, 0, work.batch.ops.size());
      work = std::move(head);
    }
  }
  return compiles;
}

std::vector<Task*> Executor::run_unmarked(Work& work, bool may_move) {
  work.batch.dead.clear();
  for (const Ref<Buffer>& buffer : work.buffers) work.batch.dead.push_back(buffer->unique() ? 1 : 0);
  CachedPlan& cached = choose_plan(work);
  if (std::vector<Task*> compiles = missing_kernels(cached); !compiles.empty()) return compiles;

  if (may_move && may_need_movers(work)) return run_with_movers(work, cached);
  return end_launching(work, cached, launcher_.launch(work, cached, cached.plan.launches.size()));
}

std::vector<Task*> Executor::end_launching(Work& work, const CachedPlan& cached,
                                           const std::optional<Launcher::Stop>& stop) {
  // After a fault, the driver refuses every launch.
  if (stop) lanes_.reached(lanes_.last_marks());
  if (!stop || lanes_.fault()) return work.clear(), std::vector<Task*>();
  std::vector<Task*> holders;
  if (is_out_of_memory(stop->error)) {
    Engine& engine = work.buffers.front()->engine;
    holders = engine.holders();
    // On a full device a map may still run in tiles. That takes a mover, and so a new turn as held work.
    if (holders.empty() && tiling_of(cached.plan, cached.plan.launches[stop->launch], work.batch) &&
        engine.pool(Space::device).lower_room()) {
      holders.push_back(&finished_task());
    }
  }
  work = holders.empty() ? recover(work, cached, *stop) : ops_from(work, cached.plan, stop->launch);
  return holders;
}

/// Goes as far as the first launch that needs a mover. The Ops after that are planned anew.
std::vector<Task*> Executor::run_with_movers(Work& work, CachedPlan& cached) {
  const auto& launches = cached.plan.launches;
  const auto next =
      std::ranges::find_if(launches, [&](const Launch& launch) { return needs_a_mover(work, cached.plan, launch); });
  std::size_t done = next - launches.begin();
  StartedMover mover{};
  try {
    if (done == 0) mover = start_mover(work, cached, *next);
  } catch (...) {
    return end_launching(work, cached, Launcher::Stop{0, std::current_exception()});
  }
  if (mover.task == nullptr) {
    done = std::max<std::size_t>(done, 1);
    if (const auto stop = launcher_.launch(work, cached, done); stop || done == launches.size())
      return end_launching(work, cached, stop);
  } else if (mover.launches) {
    done = 1;
    statistics_.launches += 1;
    statistics_.ops += next->op_count;
    statistics_.tiled_ops += next->op_count;
  }
  work = ops_from(work, cached.plan, done);
  work.has_fetched = done == 0;
  return mover.task != nullptr ? std::vector{mover.task} : std::vector<Task*>();
}

CachedPlan& Executor::choose_plan(const Work& work) {
  if (settings().fusion && work.may_fuse) {
    CachedPlan& fused = plans_.plan_for(work.batch, {true, options_.lanes, options_.vector_bytes});
    if (fusion_.accepts(work, fused)) return fused;
  }
  return plans_.plan_for(work.batch, options_);
}

std::vector<Task*> Executor::missing_kernels(CachedPlan& cached) {
  std::vector<Task*> missing;
  if (cached.compiled) return missing;
  cached.kernels.clear();
  for (const KernelSpec& spec : cached.plan.kernels) {
    cached.kernels.push_back(&kernels_.request(spec));
    if (!cached.kernels.back()->finished()) missing.push_back(cached.kernels.back());
  }
  if (Task* clock = launcher_.prepare_trace(kernels_)) missing.push_back(clock);
  cached.compiled = missing.empty();
  return missing;
}

/// Returns the Ops that are still to run. A fused launch is tried again Op by Op, so that only the right one fails.
Work Executor::recover(const Work& work, const CachedPlan& cached, const Launcher::Stop& stop) {
  const Launch& launch = cached.plan.launches[stop.launch];
  std::span<const std::uint32_t> left = std::span(cached.plan.ops).subspan(launch.first_op);
  if (launch.op_count == 1) {
    const Origin& origin = work.batch.origins[left.front()];
    Kernel* kernel = launch.kernel == Launch::no_kernel ? nullptr : cached.kernels[launch.kernel];
    const bool uncompiled = kernel != nullptr && kernel->error;
    // A kernel that does not compile is one failure, however often a loop calls it.
    FailurePtr failure = uncompiled ? kernel->failure : nullptr;
    if (!failure || failure->read()) failure = report_failure(with_origin(stop.error, origin), origin);
    if (uncompiled) kernel->failure = failure;
    const Op& op = work.batch.ops[left.front()];
    const auto marks = [&](const Access& access) { return access.writes() && !work.buffer_of(access).is_token(); };
    if (std::ranges::none_of(work.batch.accesses_of(op), marks)) report_unmarked(failure, {}, 0);
    mark_outputs(work, op, failure);
    left = left.subspan(1);
  }
  Work rest;
  rest.may_fuse = false;
  rest.append(work, left);
  return rest;
}

}  // namespace rill::detail
