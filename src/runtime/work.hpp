#pragma once

#include <span>
#include <vector>

#include "base/batch.hpp"
#include "runtime/buffer.hpp"

namespace rill::detail {

/// A batch with its buffers. It holds one reference to each, so a buffer that has no other is dead after it.
struct Work {
  Batch batch;
  std::vector<Ref<Buffer>> buffers;  ///< By slot.
  bool may_fuse = true;
  /// A mover has fetched for its first launch. What is away now is fetched with the launch itself, or else two launches
  /// could evict each other's buffers for ever.
  bool has_fetched = false;

  bool empty() const noexcept { return batch.ops.empty(); }
  Buffer& buffer_of(const Access& access) const { return *buffers[access.slot]; }
  const Region& region_of(const Access& access) const { return batch.regions[access.region]; }

  /// The buffer's slot, which is added if need be. `id` is unique to this turn of building among users of the memo.
  std::uint32_t slot_for(Buffer& buffer, SlotMemo& memo, std::uint64_t id) {
    if (memo.work != id) {
      memo = {id, static_cast<std::uint32_t>(buffers.size())};
      buffers.emplace_back(&buffer);
    }
    return memo.slot;
  }

  /// Adds some of another's Ops. Call with the issue mutex held.
  void append(const Work& from, std::span<const std::uint32_t> ops);
  void append(const Work& from, std::size_t begin, std::size_t end);

  void clear() {
    batch.clear();
    buffers.clear();
    may_fuse = true;
    has_fetched = false;
  }
};

}  // namespace rill::detail
