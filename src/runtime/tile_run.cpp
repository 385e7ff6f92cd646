#include "runtime/tile_run.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/bytes.hpp"
#include "runtime/engine.hpp"

namespace rill::detail {

std::uint64_t TileRun::scratch_limit_bytes(Engine& engine) {
  return std::min<std::uint64_t>(engine.pool(Space::device).room_bytes() / 2, 128 << 20);
}

TileRun::TileRun(const Work& work, const CachedPlan& cached, const Launch& launch, Tiling tiling)
    : tiling_(std::move(tiling)), code_(*cached.kernels[launch.kernel]->code) {
  Engine& engine = work.buffers.front()->engine;
  fill_arguments(cached.plan, work.batch, arguments_);
  arguments_ =
      Bytes(arguments_.begin() + launch.first_byte, arguments_.begin() + launch.first_byte + launch.size_bytes);
  std::vector<Tiling::Operand> operands;
  for (const Tiling::Operand& operand : tiling_.operands) {
    Buffer& buffer = work.buffer_of(operand.access);
    if (!buffer.away()) {
      add_to_pointer(&arguments_[operand.access.offset],
                     reinterpret_cast<std::uintptr_t>(buffer.bind(operand.access.writes()).address));
      continue;
    }
    std::shared_ptr<void> host = buffer.to_host(false);
    const bool staged = !operand.region.contiguous() || !is_pinned(engine, host.get(), buffer.size_bytes());
    streamed_.push_back({operand, std::move(host), staged});
    operands.push_back(operand);
    total_bytes_ += element_count(operand.region) * operand.element_bytes;
  }

  // Staged tiles are small, to stay in the cache. Pinned ones need only keep the link busy, and prefer few, large
  // copies on two streams: more would only share it.
  const bool staged = std::ranges::any_of(streamed_, &Streamed::staged);
  const int threads = staged ? copy_threads_for(total_bytes_) : 1;
  const std::uint64_t best_bytes =
      std::clamp<std::uint64_t>(total_bytes_ / (staged ? 4 * threads : 16), 256 << 10, staged ? 2 << 20 : 16 << 20);
  const std::uint64_t room_bytes =
      std::min(scratch_limit_bytes(engine), engine.pool(Space::host).limit_bytes() / 2) / (2 * threads);
  const auto most_bytes = static_cast<std::int64_t>(std::bit_floor(std::min(best_bytes, room_bytes)));
  std::int64_t slot_bytes = 0;
  for (std::int64_t begin = 0; begin < tiling_.units; begin = tiles_.back().end) {
    // The last tile's kernel and download overlap nothing, so tiles shrink toward the end.
    const double share_left = 1 - static_cast<double>(begin) / static_cast<double>(tiling_.units);
    const auto tapered = static_cast<std::int64_t>(share_left * static_cast<double>(total_bytes_) / 2);
    tiles_.push_back(
        tiling_.tile_from(begin, operands, std::min(most_bytes, std::max<std::int64_t>(tapered, 2 << 20))));
    std::int64_t tile_bytes = 0;
    for (const Tiling::Operand& operand : operands) tile_bytes += tiling_.scratch_bytes(operand, tiles_.back());
    slot_bytes = std::max(slot_bytes, tile_bytes);
  }
  const auto slots =
      static_cast<int>(std::clamp<std::uint64_t>(scratch_limit_bytes(engine) / slot_bytes, 2, 2 * threads));
  pipeline_.emplace(engine, std::ssize(tiles_), slots / 2, staged ? slot_bytes : 0, slot_bytes);
}

template <class Take>
void TileRun::for_each_piece(Tiling::Stretch tile, Take take) const {
  std::int64_t place = 0;
  for (const Streamed& streamed : streamed_) {
    take(Piece{streamed, tile, place - tiling_.bytes(streamed.operand, tile).begin}, streamed.operand.access);
    place += tiling_.scratch_bytes(streamed.operand, tile);
  }
}

void TileRun::stage(const Piece& piece, Pipeline::Slot& slot, bool back) const {
  if (!piece.streamed.staged) return;
  const Tiling::Operand& operand = piece.streamed.operand;
  const auto [begin, end] = tiling_.elements(operand, piece.tile);
  for_each_run(operand.region, begin, end, [&](std::int64_t offset, std::int64_t count) {
    std::byte* home = static_cast<std::byte*>(piece.streamed.host.get()) + offset * operand.element_bytes;
    std::byte* near = slot.pinned->address + (piece.shift + offset * operand.element_bytes);
    const std::size_t size_bytes = count * operand.element_bytes;
    std::memcpy(back ? home : near, back ? near : home, size_bytes);
  });
}

void TileRun::transfer(const Piece& piece, Pipeline::Slot& slot, bool back) const {
  const Tiling::Operand& operand = piece.streamed.operand;
  const std::int64_t first =
      offset_of(operand.region, tiling_.elements(operand, piece.tile).begin) * operand.element_bytes;
  std::byte* near = piece.streamed.staged ? slot.pinned->address + (piece.shift + first)
                                          : static_cast<std::byte*>(piece.streamed.host.get()) + first;
  std::byte* far = slot.scratch->address + (piece.shift + first);
  slot.channel->copy(back ? near : far, back ? far : near, tiling_.bytes(operand, piece.tile).end - first);
}

void TileRun::start(Pipeline::Slot& slot, Tiling::Stretch tile) const {
  slot.arguments = arguments_;
  store(slot.arguments.data(), std::array{tile.end * tiling_.work_per_unit, tile.begin * tiling_.work_per_unit});
  for_each_piece(tile, [&](const Piece& piece, const Access& access) {
    add_to_pointer(&slot.arguments[access.offset],
                   reinterpret_cast<std::uintptr_t>(slot.scratch->address) + piece.shift);
    if (!access.reads()) return;
    stage(piece, slot, false);
    transfer(piece, slot, false);
  });
  slot.channel->run(code_, slot.arguments.data());
  for_each_piece(tile, [&](const Piece& piece, const Access& access) {
    if (access.writes()) transfer(piece, slot, true);
  });
}

void TileRun::run() {
  const auto finish = [this](Pipeline::Slot& slot, std::int64_t at) {
    for_each_piece(tiles_[at], [&](const Piece& piece, const Access& access) {
      if (access.writes()) stage(piece, slot, true);
    });
  };
  pipeline_->run([this](Pipeline::Slot& slot, std::int64_t at) { start(slot, tiles_[at]); }, finish);
}

}  // namespace rill::detail
