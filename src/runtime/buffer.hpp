#pragma once

#include <memory>
#include <rill/detail/counted.hpp>

#include "base/access_log.hpp"
#include "runtime/failure.hpp"
#include "runtime/pool.hpp"
#include "runtime/task.hpp"

namespace rill::detail {

class Engine;

/// Which slot a buffer has in the Work that is being built.
struct SlotMemo {
  std::uint64_t work = 0;
  std::uint32_t slot = 0;
};

/// Elements in one space of one device: what Ops access. It gets its memory when the first of them is issued, so a
/// temporary that fusion removes never has any.
///
/// On a device with its own memory they may be *away*, in ordinary host memory: evicted, borrowed, or too many to fit.
/// That host copy stays beside the block for as long as it is current, or for good if it is borrowed.
class Buffer final : public Counted {
 public:
  Buffer(Engine& owner, Pool& pool, std::int64_t elements, std::size_t element_bytes)
      : engine(owner), pool_(pool), elements_(elements), size_bytes_(elements * element_bytes) {
    pool.wanted_bytes += size_bytes_;
  }
  ~Buffer() override {
    unbind();
    pool_.wanted_bytes -= size_bytes_;
  }

  std::size_t size_bytes() const noexcept { return size_bytes_; }

  Engine& engine;

  // Guarded by the window's mutex.
  SlotMemo in_window;
  std::uint64_t last_op = 0;
  std::uint64_t held_in = 0;     ///< The latest batch that has had it, for an Op or for a task behind it.
  std::uint64_t awaited_in = 0;  ///< The latest batch that a task which reads it is waiting behind.

  // The rest is guarded by the issue mutex.
  SlotMemo in_issue;

  /// Null until it is bound.
  Block* block() const noexcept { return block_.get(); }
  /// Brings the elements back if they are away. Throws OutOfMemory.
  Block& bind(bool writes, const std::byte* preferred = nullptr) {
    touch();
    if (!block_) place(pool_.acquire(size_bytes_, preferred), true);
    if (writes && host_) outdate_host_copy();
    return *block_;
  }
  Block& bind_idle() {
    touch();
    place(pool_.acquire_idle(size_bytes_), false);
    return *block_;
  }
  /// Takes a block of its pool. Unless it is to `restore` them, the block has the elements, or they are to be
  /// overwritten.
  void place(std::unique_ptr<Block> block, bool restore);
  /// Gives a new buffer memory that is not the pool's, for good.
  void adopt(std::unique_ptr<Block> block) noexcept {
    block_ = std::move(block);
    adopted_ = true;
  }
  void unbind() noexcept {
    if (block_ && !adopted_) pool_.release(std::move(block_));
  }

  /// What it takes, or would take, of the memory that evicts.
  std::uint64_t device_bytes() const noexcept { return pool_.make_room && !adopted_ ? size_bytes_ : 0; }
  bool away() const noexcept { return !block_ && host_; }
  bool has_elements() const noexcept { return block_ || host_; }
  /// Makes the memory the home of a new buffer's elements, or takes it away again, with the elements.
  void set_home(void* address);
  /// Makes the host copy current, and returns it. The block's writes must have ended, and its reads too if the copy is
  /// to be written, since the block then goes. Throws OutOfMemory.
  std::shared_ptr<void> to_host(bool writes);

  /// Counts as a use, and keeps it from eviction until the pool's clock moves on.
  void touch() noexcept { last_use = pool_.clock; }
  std::uint64_t last_use = 0;
  std::atomic<int> pins{0};          ///< While there are any, its address is in use outside the lanes.
  std::atomic<int> host_users{0};    ///< The claims that host tasks have acquired.
  std::shared_ptr<Task> mover;       ///< The last to use its host copy with no lock held. Ops wait for it.
  std::uint64_t streamed_bytes = 0;  ///< Sent through tiles since it was last on the device.

  /// A token has no elements and takes no marks. Ops access it only to be ordered.
  bool is_token() const noexcept { return adopted_ && size_bytes_ == 0; }

  /// The failure that marks any of the region, or null.
  FailurePtr failure_in(const Region& region) const;
  void mark(const Region& region, const FailurePtr& failure);
  /// Whether overwriting the region would clear a mark.
  bool has_mark_within(const Region& region) const;
  void clear_marks_within(const Region& region);
  void copy_marks_from(const Buffer& other) { marks_ = other.marks_; }
  bool marked() const noexcept { return marks_.size() > 0; }

  /// Calls `follow` with each unfinished task that an access must follow.
  template <class Follow>
  void conflicts(const Region& region, Mode mode, Follow follow) const {
    claims_.conflicts(region, mode != Mode::read, [&](const Claim& claim) {
      if (!claim.task->finished()) follow(*claim.task);
    });
  }
  /// `ordered` says that the task follows all earlier claims that it conflicts with.
  void claim(const Region& region, Mode mode, std::shared_ptr<Task> task, bool ordered);
  /// Whether some task may still have a claim.
  bool claimed();

 private:
  struct Mark {
    Region where;
    FailurePtr failure;

    const Region& region() const { return where; }
  };

  struct Claim {
    Region where;
    std::shared_ptr<Task> task;

    const Region& region() const { return where; }
  };

  void drop_finished_claims();
  void outdate_host_copy() noexcept;

  Pool& pool_;
  const std::int64_t elements_;
  const std::size_t size_bytes_;
  std::unique_ptr<Block> block_;
  std::shared_ptr<void> host_;
  bool host_is_current_ = true;
  bool borrowed_ = false;
  bool adopted_ = false;
  AccessLog<Mark> marks_;
  AccessLog<Claim> claims_;
  std::size_t visits_until_sweep_ = 0;
};

}  // namespace rill::detail
