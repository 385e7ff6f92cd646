#pragma once

#include <array>
#include <exception>
#include <optional>
#include <vector>

#include "runtime/lanes.hpp"
#include "runtime/plan_cache.hpp"
#include "runtime/timeline.hpp"
#include "runtime/work.hpp"

namespace rill::detail {

/// Puts a compiled Plan on a device's lanes: as a graph if one is baked, and otherwise launch by launch.
/// It binds the buffers, orders the Plan after their last uses, and leaves them with their new ones.
class Launcher {
 public:
  /// The launches before this one went out; it and the rest did not.
  struct Stop {
    std::size_t launch;
    std::exception_ptr error;
  };

  Launcher(Backend& backend, Lanes& lanes, Statistics& statistics, Pool& pool);

  /// The first `count` launches.
  std::optional<Stop> launch(const Work& work, CachedPlan& cached, std::size_t count);

  /// Call it before a Plan's first launch. Returns the compile that a trace still needs, or null.
  Task* prepare_trace(KernelTable& kernels);
  /// Null if there is no trace, or nothing has been launched.
  Timeline* timeline() const noexcept { return timeline_.get(); }

 private:
  struct Uses {
    Points writes;
    Points reads;
    std::uint32_t accesses_left = 0;
  };

  bool replay(const Work& work, const Plan& plan, BakedGraphs::Instance& instance);
  std::optional<Stop> launch_each(const Work& work, const CachedPlan& cached, std::size_t count);
  void launch_one(const Work& work, const CachedPlan& cached, std::size_t at);
  void bake(CachedPlan& cached, std::uint64_t key);

  template <class Issue>
  Point watched(const Work& work, const Plan& plan, int launch, int lane, Issue issue);
  int choose_lane(const Work& work, std::span<const Access> accesses, bool heavy);
  void prepare(const Access& access, const Launch& launch, const Block& block, int lane);
  void note(const Access& access, Point point);
  void commit(const Work& work, std::uint32_t slot);

  Backend& backend_;
  Lanes& lanes_;
  Statistics& statistics_;
  const bool bakes_;
  Pool& pool_;
  int next_lane_ = 0;
  std::unique_ptr<Timeline> timeline_;

  // The state of one launch(), kept for its capacity.
  Bytes arguments_;
  std::vector<Uses> uses_;     ///< By slot. They reach the block only after its last access, since Ops on disjoint
                               ///< regions must not wait for each other.
  std::vector<Point> points_;  ///< By launch.
  std::array<int, max_lanes> device_lanes_{};
  unsigned lanes_taken_ = 0;
  bool brief_ = false;  ///< All its launches are.
};

}  // namespace rill::detail
