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
  };

  /// One operand's part of one tile.
  struct Piece {
    const Streamed& streamed;
    Tiling::Stretch tile;
    std::int64_t shift;  ///< From an offset in the buffer to one in a slot's memory, in bytes.
  };

  template <class Take>
  void for_each_piece(Tiling::Stretch tile, Take take) const;
  void start(Pipeline::Slot& slot, Tiling::Stretch tile) const;
  /// Between the operand's home and the slot's pinned memory.
  void stage(const Piece& piece, Pipeline::Slot& slot, bool back) const;
  /// Between the slot's scratch memory, and its pinned memory or a pinned home.
  void transfer(const Piece& piece, Pipeline::Slot& slot, bool back) const;

  const Tiling tiling_;
  const Code& code_;
  Bytes arguments_;
  std::vector<Streamed> streamed_;
  std::vector<Tiling::Stretch> tiles_;
  std::uint64_t total_bytes_ = 0;
  std::optional<Pipeline> pipeline_;
};

}  // namespace rill::detail
