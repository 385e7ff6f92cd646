#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "backend/backend.hpp"
#include "runtime/lanes.hpp"

namespace rill::detail {

/// The memory of one space of one device. A block is reused as soon as it is released, pending uses and all: whoever
/// takes it waits for those. Only the thread that holds the issue mutex acquires; any thread releases.
class Pool {
 public:
  Pool(Backend& backend, Lanes& lanes, Space space, std::uint64_t limit_bytes, std::string name)
      : backend_(backend),
        lanes_(lanes),
        space_(space),
        limit_bytes_(limit_bytes),
        room_bytes_(limit_bytes),
        name_(std::move(name)) {}

  /// What to try last when there is no room. It is given the bytes that are wanted, and says whether it released any.
  std::function<bool(std::size_t)> make_room;

  /// Gives the block at `preferred` if that is free and fits. Throws OutOfMemory.
  std::unique_ptr<Block> acquire(std::size_t size_bytes, const std::byte* preferred = nullptr);
  /// The same, for a caller that will wait for the block's uses: it avoids blocks that are still in use.
  std::unique_ptr<Block> acquire_idle(std::size_t size_bytes);
  void release(std::unique_ptr<Block> block) noexcept;

  std::uint64_t limit_bytes() const noexcept { return limit_bytes_; }
  /// What to plan for: the limit, or less once the device has turned out to be full below it.
  std::uint64_t room_bytes() const noexcept { return room_bytes_; }
  /// Of all its buffers, whether or not they have a block yet.
  std::atomic<std::uint64_t> wanted_bytes{0};
  /// Whether it may matter in which order they get and lose their blocks.
  bool is_crowded() const noexcept { return wanted_bytes > room_bytes_ / 2; }
  std::string describe_refusal(std::size_t size_bytes);

  /// Lists a block that is in use as `owner`'s, until it is released.
  void register_owner(Block& block, Counted& owner);
  std::vector<Ref<Counted>> owners();

  struct Use {
    std::uint64_t used_bytes;
    std::uint64_t peak_bytes;
    std::uint64_t free_bytes;
  };
  Use use();

  // With the issue mutex held.

  /// Gives free blocks back to the system: all of them, or those that need no waiting for.
  void trim(bool wait);
  /// Makes room at once, as far as it can, if more than that is held.
  void set_limit(std::uint64_t limit_bytes);
  /// After an OutOfMemory: plans for less, if the device refused and not the limit. Returns whether to try again.
  bool lower_room();
  /// Counts the uses of memory, for the order of eviction. What has the present count is being bound, and stays.
  std::uint64_t clock = 0;

 private:
  using FreeList = std::deque<std::unique_ptr<Block>>;

  template <class Choose>
  std::unique_ptr<Block> acquire_with(std::size_t size_bytes, Choose choose);
  template <class Choose>
  std::unique_ptr<Block> take_free(std::size_t size_bytes, Choose choose);
  std::unique_ptr<Block> grow(std::size_t size_bytes);
  std::unique_ptr<Block> allocate(std::size_t size_bytes);
  bool is_idle(const Block& block) { return lanes_.reached(block.writes) && lanes_.reached(block.reads); }

  Backend& backend_;
  Lanes& lanes_;
  const Space space_;
  std::atomic<std::uint64_t> limit_bytes_;
  std::atomic<std::uint64_t> room_bytes_;
  const std::string name_;

  std::uint64_t refused_bytes_ = 0;  ///< What would be held now, if the device had not refused the last allocation.
  std::uint64_t held_bytes_ = 0;     ///< Of all blocks, in use or free.
  std::shared_ptr<void> slab_;       ///< Small blocks are cut from it.
  std::size_t slab_left_bytes_ = 0;

  std::mutex mutex_;                      ///< Guards what follows.
  std::map<std::size_t, FreeList> free_;  ///< By size, oldest first.
  std::uint64_t free_bytes_ = 0;
  std::uint64_t peak_bytes_ = 0;
  std::vector<Block*> owned_;
};

}  // namespace rill::detail
