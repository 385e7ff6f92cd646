#include "runtime/eviction.hpp"

#include <algorithm>

#include "runtime/engine.hpp"

namespace rill::detail {

void evict(Buffer& buffer) {
  // The launcher may be in the middle of a batch, whose uses have not reached the block yet.
  Lanes& lanes = buffer.engine.lanes();
  lanes.mark_all();
  lanes.synchronize(lanes.last_marks());
  lanes.synchronize(all_uses(*buffer.block()));
  buffer.to_host(true);
  ++buffer.engine.evictions;
}

bool evict(Engine& engine, std::size_t wanted_bytes) {
  Pool& pool = engine.pool(Space::device);
  const std::vector<Ref<Counted>> owners = pool.owners();
  std::vector<Buffer*> victims;
  std::uint64_t movable_bytes = 0;
  for (const Ref<Counted>& owner : owners) {
    auto* buffer = static_cast<Buffer*>(owner.get());
    if (buffer->pins > 0 || buffer->last_use == pool.clock) continue;
    victims.push_back(buffer);
    movable_bytes += buffer->block()->size_bytes;
  }
  const std::uint64_t used_bytes = pool.use().used_bytes;
  const std::uint64_t limit_bytes = pool.limit_bytes();
  if (victims.empty() || (wanted_bytes > 0 && used_bytes + wanted_bytes > limit_bytes + movable_bytes)) return false;

  // Below the limit, the card is full. A share at least goes each time, so that many small arrays need few sorts.
  const std::uint64_t missing_bytes =
      used_bytes + wanted_bytes > limit_bytes ? used_bytes + wanted_bytes - limit_bytes : wanted_bytes;
  const std::uint64_t goal_bytes = std::max(missing_bytes, std::min(used_bytes, limit_bytes) / 32);
  std::ranges::sort(victims, {}, &Buffer::last_use);
  std::uint64_t moved_bytes = 0;
  for (auto victim = victims.begin(); victim != victims.end() && moved_bytes < goal_bytes; ++victim) {
    moved_bytes += (*victim)->block()->size_bytes;
    evict(**victim);
  }
  return true;
}

}  // namespace rill::detail
