#pragma once

#include <span>
#include <vector>

#include "plan/plan.hpp"

namespace rill::detail {

/// Builds the last launch of a Plan.
class LaunchBuilder {
 public:
  LaunchBuilder(Plan& plan, const Batch& batch) : plan_(plan), batch_(batch), launch_(plan.launches.back()) {}

  const Batch& batch() const { return batch_; }
  std::span<const std::uint32_t> ops() const { return plan_.ops_of(launch_); }
  bool heavy() const { return launch_.heavy; }

  /// Where the next argument goes.
  std::uint16_t offset() const { return static_cast<std::uint16_t>(launch_.size_bytes); }

  /// Appends an argument that the geometry decides.
  template <class T>
  void constant(const T& value) {
    std::memcpy(extend(sizeof(T)), &value, sizeof(T));
    plan_.assumes_geometry = true;
  }

  /// Sets the first argument, which must be a constant.
  void set_work(std::int64_t work) { std::memcpy(&plan_.arguments[launch_.first_byte], &work, sizeof(work)); }

  /// Appends arguments that each run takes from its batch.
  void move(std::uint32_t from, std::uint32_t size_bytes);

  void access(const Access& access) {
    plan_.accesses.push_back(access);
    ++launch_.access_count;
  }

 private:
  std::byte* extend(std::uint32_t size_bytes);

  Plan& plan_;
  const Batch& batch_;
  Launch& launch_;
};

/// Each appends the arguments of a walk, and sets the work. The width must be chosen first.
void walk_reduction(LaunchBuilder& launch, KernelSpec& spec, const Op& op, bool gpu);
void walk_tiles(LaunchBuilder& launch, KernelSpec& spec, std::int64_t count, std::int64_t columns);

/// Lowers a group of maps. `read_later` says, by slot, whether what the group writes can be read after it.
KernelSpec lower_maps(LaunchBuilder& launch, const std::vector<bool>& read_later, int vector_bytes);

}  // namespace rill::detail
