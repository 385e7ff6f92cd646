#include "runtime/pool.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "base/bytes.hpp"

namespace rill::detail {
namespace {

constexpr std::size_t slab_bytes = 1 << 20;
constexpr std::size_t largest_in_slab_bytes = slab_bytes / 16;

std::size_t round_up(std::size_t size_bytes, std::size_t step) { return divide_up(size_bytes, step) * step; }

/// Eight sizes to each doubling, so that an array whose size drifts finds its old block.
std::size_t size_class(std::size_t size_bytes) {
  return round_up(size_bytes, std::max(std::bit_floor(size_bytes) / 8, block_alignment_bytes));
}

}  // namespace

template <class Choose>
std::unique_ptr<Block> Pool::take_free(std::size_t size_bytes, Choose choose) {
  const std::lock_guard lock(mutex_);
  // A block made under pressure has its exact size.
  for (auto list = free_.lower_bound(size_bytes); list != free_.end() && list->first <= size_class(size_bytes);
       ++list) {
    if (list->second.empty()) continue;
    const auto chosen = choose(list->second);
    if (chosen == list->second.end()) continue;
    std::unique_ptr<Block> block = std::move(*chosen);
    list->second.erase(chosen);
    free_bytes_ -= block->size_bytes;
    peak_bytes_ = std::max(peak_bytes_, held_bytes_ - free_bytes_);
    return block;
  }
  return nullptr;
}

template <class Choose>
std::unique_ptr<Block> Pool::acquire_with(std::size_t size_bytes, Choose choose) {
  if (size_bytes > backend_.traits().most_block_bytes) {
    throw OutOfMemory(fmt::format("{} has no room for {} bytes: its limit for one allocation is {}", name_, size_bytes,
                                  backend_.traits().most_block_bytes));
  }
  std::unique_ptr<Block> block;
  while (!(block = take_free(size_bytes, choose)) && !(block = grow(size_bytes))) {
    if (!make_room || !make_room(size_bytes)) throw OutOfMemory(describe_refusal(size_bytes));
  }
  if (backend_.on_acquire(*block)) return block;
  release(std::move(block));
  throw OutOfMemory(describe_refusal(size_bytes));
}

std::unique_ptr<Block> Pool::acquire(std::size_t size_bytes, const std::byte* preferred) {
  return acquire_with(size_bytes, [preferred](FreeList& list) {
    constexpr std::ptrdiff_t farthest = 1024;
    if (preferred == nullptr) return list.end() - 1;
    const auto last = list.rbegin() + std::min(std::ssize(list), farthest);
    const auto found =
        std::find_if(list.rbegin(), last, [&](const auto& block) { return block->address == preferred; });
    return found == last ? list.end() - 1 : found.base() - 1;
  });
}

std::unique_ptr<Block> Pool::acquire_idle(std::size_t size_bytes) {
  return acquire_with(size_bytes, [this](FreeList& list) {
    constexpr std::size_t most_pending_bytes = 64 << 20;
    const bool enough = list.size() * list.front()->size_bytes >= most_pending_bytes;
    return enough || is_idle(*list.front()) ? list.begin() : list.end();
  });
}

void Pool::release(std::unique_ptr<Block> block) noexcept {
  const std::lock_guard lock(mutex_);
  if (std::exchange(block->owner, nullptr) != nullptr) {
    (owned_[block->place] = owned_.back())->place = block->place;
    owned_.pop_back();
  }
  free_bytes_ += block->size_bytes;
  free_[block->size_bytes].push_back(std::move(block));
}

void Pool::register_owner(Block& block, Counted& owner) {
  const std::lock_guard lock(mutex_);
  block.owner = &owner;
  block.place = owned_.size();
  owned_.push_back(&block);
}

std::vector<Ref<Counted>> Pool::owners() {
  std::vector<Ref<Counted>> all;
  const std::lock_guard lock(mutex_);
  all.reserve(owned_.size());
  for (const Block* block : owned_) {
    if (!block->owner->try_retain()) continue;
    all.emplace_back(block->owner)->release();
  }
  return all;
}

Pool::Use Pool::use() {
  const std::lock_guard lock(mutex_);
  return {held_bytes_ - free_bytes_, peak_bytes_, free_bytes_};
}

void Pool::set_limit(std::uint64_t limit_bytes) {
  room_bytes_ = limit_bytes_ = limit_bytes;
  ++clock;
  if (held_bytes_ > limit_bytes) trim(true);
  while (held_bytes_ > limit_bytes && make_room && make_room(0)) trim(true);
}

bool Pool::lower_room() {
  if (refused_bytes_ == 0 || !make_room) return false;
  const std::uint64_t lower = std::min<std::uint64_t>(room_bytes_, std::exchange(refused_bytes_, 0)) / 8 * 7;
  // If no plan was small enough, then the room was not the trouble.
  room_bytes_ = lower >= slab_bytes ? lower : limit_bytes_.load();
  return lower >= slab_bytes;
}

std::unique_ptr<Block> Pool::grow(std::size_t size_bytes) {
  const std::size_t class_bytes = size_class(size_bytes);
  constexpr std::uint64_t always_kept_bytes = 1 << 30;
  std::unique_lock lock(mutex_);
  const bool hoarding = free_bytes_ > std::max(always_kept_bytes, 4 * (held_bytes_ - free_bytes_ + class_bytes));
  lock.unlock();
  if (hoarding) trim(false);
  // Near the limit, the slack of a size class could keep out an array that fits.
  const bool tight = class_bytes > std::min(limit_bytes_ / 16, backend_.traits().most_block_bytes);
  if (auto block = allocate(tight ? round_up(size_bytes, block_alignment_bytes) : class_bytes)) return block;
  trim(true);
  return allocate(round_up(size_bytes, block_alignment_bytes));
}

std::string Pool::describe_refusal(std::size_t size_bytes) {
  const std::lock_guard lock(mutex_);
  return fmt::format("{} has no room for {} bytes: arrays use {} of the {} allowed", name_, size_bytes,
                     held_bytes_ - free_bytes_, limit_bytes_.load());
}

std::unique_ptr<Block> Pool::allocate(std::size_t size_bytes) {
  refused_bytes_ = 0;
  if (held_bytes_ + size_bytes > limit_bytes_) return nullptr;
  const bool small = size_bytes <= largest_in_slab_bytes;
  if (small && slab_left_bytes_ < size_bytes) {
    slab_ = backend_.allocate(space_, slab_bytes);
    slab_left_bytes_ = slab_ ? slab_bytes : 0;
  }
  std::shared_ptr<void> allocation = small ? slab_ : backend_.allocate(space_, size_bytes);
  if (!allocation) {
    refused_bytes_ = held_bytes_ + size_bytes;
    return nullptr;
  }
  auto* address = static_cast<std::byte*>(allocation.get());
  if (small) address += slab_bytes - std::exchange(slab_left_bytes_, slab_left_bytes_ - size_bytes);
  const std::lock_guard lock(mutex_);
  held_bytes_ += size_bytes;
  peak_bytes_ = std::max(peak_bytes_, held_bytes_ - free_bytes_);
  return std::make_unique<Block>(Block{address, size_bytes, std::move(allocation)});
}

void Pool::trim(bool wait) {
  std::vector<std::unique_ptr<Block>> blocks;
  {
    const std::lock_guard lock(mutex_);
    for (auto& [size_bytes, list] : free_) {
      for (; !list.empty() && (wait || is_idle(*list.front())); list.pop_front()) {
        blocks.push_back(std::move(list.front()));
        free_bytes_ -= size_bytes;
        held_bytes_ -= size_bytes;
      }
    }
    std::erase_if(free_, [](const auto& entry) { return entry.second.empty(); });
  }
  if (wait) lanes_.mark_all();
  for (const auto& block : blocks) {
    lanes_.synchronize(block->writes);
    lanes_.synchronize(block->reads);
  }
}

}  // namespace rill::detail
