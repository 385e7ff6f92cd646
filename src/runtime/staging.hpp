// Moving data between ordinary host memory and a device. The driver does that with one thread, at a fraction of the
// link's speed. Here several threads each take the next piece, and copy it through pinned memory of their own.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "backend/backend.hpp"

namespace rill::detail {

class Engine;

/// Runs `work(0)` on this thread, and up to `work(threads - 1)` on others that are free in time. Passes an exception
/// on.
void on_copy_threads(int threads, const std::function<void(int)>& work);
/// How many threads that many bytes are worth.
int copy_threads_for(std::uint64_t size_bytes);
void copy_in_parallel(void* to, const void* from, std::size_t size_bytes);

/// Whether the device copies all of this host memory at the link's speed.
bool is_pinned(Engine& engine, const void* first, std::size_t size_bytes);

/// Pieces of work, each started in a slot and finished once that slot's channel is idle. A thread has two slots, so it
/// fills one while the device works on the other.
class Pipeline {
 public:
  struct Slot {
    std::unique_ptr<Channel> channel;
    std::unique_ptr<Block> pinned;
    std::unique_ptr<Block> scratch;  ///< On the device.
    Bytes arguments;
  };
  using Step = std::function<void(Slot&, std::int64_t piece)>;

  /// Call with the issue mutex held. Either size may be 0. It makes do with fewer threads if memory is short, and
  /// throws OutOfMemory if there is no room for one slot.
  Pipeline(Engine& engine, std::int64_t pieces, int threads, std::size_t pinned_bytes, std::size_t scratch_bytes);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline() { give_back(); }

  /// Needs no lock. Returns, or throws, when every channel is idle.
  void run(const Step& start, const Step& finish);

 private:
  void give_back() noexcept;

  Engine& engine_;
  const std::int64_t pieces_;
  std::vector<Slot> slots_;
};

/// One copy between a device and the host's memory, or the memory of a device that it reaches.
class HostTransfer {
 public:
  enum Direction : std::uint8_t { up, down };

  /// Call with the issue mutex held. With no pinned memory to be had, it leaves the staging to the driver.
  HostTransfer(Engine& engine, Direction direction, std::size_t size_bytes, void* host, bool reached_directly = false);

  /// Needs no lock. The uses of the device's memory must have ended; this one has when it returns.
  void run(std::byte* device);

 private:
  const Direction direction_;
  const std::size_t size_bytes_;
  std::byte* const host_;
  bool staged_ = false;
  std::size_t piece_bytes_;
  std::optional<Pipeline> pipeline_;
};

}  // namespace rill::detail
