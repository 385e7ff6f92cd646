#include "runtime/fusion_policy.hpp"

#include <algorithm>

#include "base/settings.hpp"

namespace rill::detail {
namespace {

// How many fused kernels a device may have before each reason stops being good enough for another.
constexpr std::size_t most_for_first_sight = 16;
constexpr std::size_t most_for_repeats = 512;
constexpr std::size_t most_for_traffic = 4096;

constexpr std::size_t most_compiling = 4;
/// A fraction of a compile, since the time is a rough estimate, and a batch that comes once mostly comes again.
constexpr double worth_a_wait_seconds = 0.01;

struct Waste {
  double traffic_bytes = 0;
  std::uint64_t largest_temporary_bytes = 0;
};

/// What running Op by Op would take beyond the Plan.
Waste waste_without(const Plan& fused, const Work& work) {
  Waste waste;
  std::vector<bool> in_memory(work.buffers.size());
  for (const Access& access : fused.accesses) in_memory[access.slot] = true;
  const auto traffic = [&](const Access& access) {
    const Region& region = work.region_of(access);
    // Element sizes are not at hand for slices; an estimate may assume eight bytes.
    double bytes = 8;
    for (int axis = 0; axis < region.rank; ++axis) bytes *= static_cast<double>(region.axes[axis].extent);
    const auto all = static_cast<double>(work.buffer_of(access).size_bytes());
    return (region.whole() ? all : std::min(bytes, all)) * (access.mode == Mode::update ? 2 : 1);
  };
  for (const Access& access : work.batch.accesses) {
    waste.traffic_bytes += traffic(access);
    if (in_memory[access.slot]) continue;
    waste.largest_temporary_bytes =
        std::max<std::uint64_t>(waste.largest_temporary_bytes, work.buffer_of(access).size_bytes());
  }
  for (const Access& access : fused.accesses) waste.traffic_bytes -= traffic(access);
  return waste;
}

}  // namespace

bool FusionPolicy::has_unfused_kernels(const Plan& fused) const {
  return std::ranges::all_of(fused.kernels, [&](const KernelSpec& spec) {
    return spec.steps.size() == 1 ||
           std::ranges::all_of(spec.steps, [&](const Function* step) { return kernels_.has_kernel_for(*step); });
  });
}

bool FusionPolicy::accepts(const Work& work, CachedPlan& fused) {
  if (!fused.kernels.empty()) return true;
  std::vector<const KernelSpec*> unknown;
  bool ready = true;
  for (const KernelSpec& spec : fused.plan.kernels) {
    if (spec.steps.size() == 1) continue;
    const Kernel* kernel = kernels_.find(spec);
    if (kernel == nullptr) unknown.push_back(&spec);
    ready = ready && kernel != nullptr && kernel->finished();
  }
  if (ready) return true;

  const Waste waste = waste_without(fused.plan, work);
  fused.wasted_seconds += waste.traffic_bytes / bytes_per_second_;
  const bool costly =
      fused.wasted_seconds > worth_a_wait_seconds || waste.largest_temporary_bytes > pool_.room_bytes() / 64 ||
      std::ranges::any_of(work.buffers,
                          [](const Ref<Buffer>& buffer) { return buffer->away() && buffer->size_bytes() >= 1 << 20; });
  const auto within = [&](std::size_t most) { return requested_ + unknown.size() <= most; };
  if (((costly || settings().wait_for_fusion) && within(most_for_traffic)) ||
      (within(most_for_first_sight) && !has_unfused_kernels(fused.plan))) {
    requested_ += unknown.size();
    return true;
  }

  std::erase_if(in_background_, [](const Kernel* kernel) { return kernel->finished(); });
  if (++fused.runs_unfused < 2 || !within(most_for_repeats) || in_background_.size() >= most_compiling) return false;
  for (const KernelSpec* spec : unknown) in_background_.push_back(&kernels_.request(*spec));
  requested_ += unknown.size();
  return false;
}

}  // namespace rill::detail
