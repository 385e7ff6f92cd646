#pragma once

#include <deque>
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
      : backend_(backend), lanes_(lanes), space_(space), limit_bytes_(limit_bytes), name_(std::move(name)) {}

  /// Gives the block at `preferred` if that is free and fits. Throws OutOfMemory.
  std::unique_ptr<Block> acquire(std::size_t size_bytes, const std::byte* preferred = nullptr);
  /// The same, for a caller that will wait for the block's uses: it avoids blocks that are still in use.
  std::unique_ptr<Block> acquire_idle(std::size_t size_bytes);
  void release(std::unique_ptr<Block> block) noexcept;

  std::uint64_t limit_bytes() const noexcept { return limit_bytes_; }
  std::string describe_refusal(std::size_t size_bytes);

 private:
  using FreeList = std::deque<std::unique_ptr<Block>>;

  template <class Choose>
  std::unique_ptr<Block> acquire_with(std::size_t size_bytes, Choose choose);
  std::unique_ptr<Block> grow(std::size_t size_bytes, std::size_t class_bytes);
  std::unique_ptr<Block> allocate(std::size_t size_bytes);
  void trim(bool wait);
  bool is_idle(const Block& block) { return lanes_.reached(block.writes) && lanes_.reached(block.reads); }

  Backend& backend_;
  Lanes& lanes_;
  const Space space_;
  const std::uint64_t limit_bytes_;
  const std::string name_;

  std::uint64_t held_bytes_ = 0;  ///< Of all blocks, in use or free.
  std::shared_ptr<void> slab_;    ///< Small blocks are cut from it.
  std::size_t slab_left_bytes_ = 0;

  std::mutex mutex_;                      ///< Guards what follows.
  std::map<std::size_t, FreeList> free_;  ///< By size, oldest first.
  std::uint64_t free_bytes_ = 0;
};

}  // namespace rill::detail
