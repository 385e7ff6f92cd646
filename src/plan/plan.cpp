#include "plan/plan.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "base/bytes.hpp"

namespace rill::detail {

Groups keep_apart(const Batch& batch) {
  Groups groups{std::vector<std::uint32_t>(batch.ops.size()), std::vector<std::uint32_t>(batch.ops.size())};
  std::iota(groups.ops.begin(), groups.ops.end(), 0);
  std::iota(groups.ends.begin(), groups.ends.end(), 1);
  return groups;
}

Plan make_plan(const Batch& batch, const PlanOptions& options) {
  Plan plan = lower(batch, options.fuse ? fuse(batch) : keep_apart(batch), options);
  link(plan, batch);
  assign_lanes(plan, options.lanes);
  return plan;
}

bool same_graph(const Plan& a, const Plan& b) {
  return same_bytes(a.launches, b.launches) && same_bytes(a.edges, b.edges) && same_bytes(a.accesses, b.accesses) &&
         a.kernels == b.kernels;
}

std::string name_of(const Plan& plan, const Launch& launch, const Batch& batch) {
  constexpr std::size_t most_named = 6;
  std::vector<std::string_view> names;
  for (const std::uint32_t op : plan.ops_of(launch)) {
    if (!std::ranges::contains(names, batch.origins[op].operation)) names.emplace_back(batch.origins[op].operation);
  }
  if (names.size() > most_named) names.resize(most_named), names.back() = "more";
  return fmt::format("{}", fmt::join(names, " + "));
}

void fill_arguments(const Plan& plan, const Batch& batch, Bytes& arguments) {
  arguments = plan.arguments;
  for (const Move& move : plan.moves) std::memcpy(&arguments[move.to], &batch.arguments[move.from], move.size_bytes);
}

}  // namespace rill::detail
