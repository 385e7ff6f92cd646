#include "runtime/tile_run.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/bytes.hpp"
#include "runtime/engine.hpp"

namespace rill::detail {
namespace {

void add_to_pointer(std::byte* pointer, std::uintptr_t amount) {
  store(pointer, load<std::uintptr_t>(pointer) + amount);
}

}  // namespace

std::uint64_t TileRun::scratch_limit_bytes(Engine& engine) {
  return std::min<std::uint64_t>(engine.pool(Space::device).limit_bytes() / 2, 128 << 20);
}

TileRun::TileRun(const Work& work, const CachedPlan& cached, const Launch& launch, Tiling tiling)
    : tiling_(std::move(tiling)), code_(*cached.kernels[launch.kernel]->code) {
  Engine& engine = work.buffers.front()->engine;
  fill_arguments(cached.plan, work.batch, arguments_);
  arguments_ =
      Bytes(arguments_.begin() + launch.first_byte, arguments_.begin() + launch.first_byte + launch.size_bytes);
  std::vector<Tiling::Operand> operands;
  std::uint64_t total_bytes = 0;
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
    total_bytes += element_count(operand.region) * operand.element_bytes;
  }

  // Staged tiles are small, to stay in the cache. Pinned ones need only keep the link busy, and prefer few, large
  // copies.
  const bool staged = std::ranges::any_of(streamed_, &Streamed::staged);
  const int threads = std::min(copy_threads_for(total_bytes), staged ? 64 : 2);
  const std::uint64_t best_bytes =
      std::clamp<std::uint64_t>(total_bytes / (staged ? 4 * threads : 16), 256 << 10, staged ? 2 << 20 : 16 << 20);
  const std::uint64_t room_bytes =
      std::min(scratch_limit_bytes(engine), engine.pool(Space::host).limit_bytes() / 2) / (2 * threads);
  tile_units_ =
      tiling_.choose_units(operands, static_cast<std::int64_t>(std::bit_floor(std::min(best_bytes, room_bytes))));
  std::uint64_t slot_bytes = 0;
  for (Streamed& streamed : streamed_) {
    streamed.place = static_cast<std::int64_t>(
        std::exchange(slot_bytes, slot_bytes + tiling_.scratch_bytes(streamed.operand, tile_units_)));
  }
  const auto slots =
      static_cast<int>(std::clamp<std::uint64_t>(scratch_limit_bytes(engine) / slot_bytes, 2, 2 * threads));
  pipeline_.emplace(engine, divide_up(tiling_.units, tile_units_), slots / 2, staged ? slot_bytes : 0, slot_bytes);
}

void TileRun::stage(const Streamed& streamed, Pipeline::Slot& slot, Tiling::Stretch tile, bool back) const {
  const Tiling::Operand& operand = streamed.operand;
  const auto [begin, end] = tiling_.elements(operand, tile);
  const std::int64_t shift = streamed.place - tiling_.bytes(operand, tile).begin;
  for_each_run(operand.region, begin, end, [&](std::int64_t offset, std::int64_t count) {
    std::byte* home = static_cast<std::byte*>(streamed.host.get()) + offset * operand.element_bytes;
    std::byte* near = slot.pinned->address + (shift + offset * operand.element_bytes);
    std::memcpy(back ? home : near, back ? near : home, count * operand.element_bytes);
  });
}

void TileRun::transfer(const Streamed& streamed, Pipeline::Slot& slot, Tiling::Stretch tile, bool back) const {
  const Tiling::Operand& operand = streamed.operand;
  const auto [aligned, end] = tiling_.bytes(operand, tile);
  const std::int64_t first = offset_of(operand.region, tiling_.elements(operand, tile).begin) * operand.element_bytes;
  const std::int64_t place = streamed.place + first - aligned;
  std::byte* near =
      streamed.staged ? slot.pinned->address + place : static_cast<std::byte*>(streamed.host.get()) + first;
  std::byte* far = slot.scratch->address + place;
  slot.channel->copy(back ? near : far, back ? far : near, end - first);
}

void TileRun::start(Pipeline::Slot& slot, Tiling::Stretch tile) const {
  slot.arguments = arguments_;
  store(slot.arguments.data(),
        std::array{std::min(tile.end, tiling_.units) * tiling_.work_per_unit, tile.begin * tiling_.work_per_unit});
  for (const Streamed& streamed : streamed_) {
    const Access& access = streamed.operand.access;
    if (access.reads() && streamed.staged) stage(streamed, slot, tile, false);
    if (access.reads()) transfer(streamed, slot, tile, false);
    add_to_pointer(&slot.arguments[access.offset], reinterpret_cast<std::uintptr_t>(slot.scratch->address) +
                                                       streamed.place - tiling_.bytes(streamed.operand, tile).begin);
  }
  slot.channel->run(code_, slot.arguments.data());
  for (const Streamed& streamed : streamed_) {
    if (streamed.operand.access.writes()) transfer(streamed, slot, tile, true);
  }
}

void TileRun::run() {
  const auto tile = [this](std::int64_t piece) {
    return Tiling::Stretch{piece * tile_units_, (piece + 1) * tile_units_};
  };
  const auto finish = [&](Pipeline::Slot& slot, std::int64_t piece) {
    for (const Streamed& streamed : streamed_) {
      if (streamed.operand.access.writes() && streamed.staged) stage(streamed, slot, tile(piece), true);
    }
  };
  pipeline_->run([&](Pipeline::Slot& slot, std::int64_t piece) { start(slot, tile(piece)); }, finish);
}

}  // namespace rill::detail
