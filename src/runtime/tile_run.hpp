#pragma once

#include "plan/tile.hpp"
#include "runtime/plan_cache.hpp"
#include "runtime/staging.hpp"
#include "runtime/work.hpp"

namespace rill::detail {

/// One launch, tile by tile, with uploads, kernels and downloads of different tiles at the same time.
class TileRun {
 public:
  /// Call with the issue mutex held, once each of the launch's buffers is bound or away. Throws OutOfMemory.
  TileRun(const Work& work, const CachedPlan& cached, const Launch& launch, Tiling tiling);

  /// The most of a device's memory that tiles take.
  static std::uint64_t scratch_limit_bytes(Engine& engine);

  /// Needs no lock. The uses of the buffers that are bound must have ended.
  void run();

 private:
  struct Streamed {
    Tiling::Operand operand;
    std::shared_ptr<void> host;
    bool staged;
    std::int64_t place = 0;  ///< In a slot's memory.
  };

  void start(Pipeline::Slot& slot, Tiling::Stretch tile) const;
  /// Between the operand's home and the slot's pinned memory.
  void stage(const Streamed& streamed, Pipeline::Slot& slot, Tiling::Stretch tile, bool back) const;
  /// Between the slot's scratch memory, and its pinned memory or a pinned home.
  void transfer(const Streamed& streamed, Pipeline::Slot& slot, Tiling::Stretch tile, bool back) const;

  const Tiling tiling_;
  const Code& code_;
  Bytes arguments_;
  std::vector<Streamed> streamed_;
  std::int64_t tile_units_ = 0;
  std::optional<Pipeline> pipeline_;
};

}  // namespace rill::detail
