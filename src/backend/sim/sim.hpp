#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <random>

#include "backend/cpu/host.hpp"

namespace rill::detail {

struct SimCode final : Code {
  explicit SimCode(HostEntry function) : entry(std::move(function)) {}
  HostEntry entry;
};

/// Finds scheduling faults with no GPU. It runs the CPU's kernels in a memory of its own, and only when someone waits
/// or polls: as late as the waits allow, with lanes and graph nodes in a seeded random order. Reused blocks are
/// poisoned.
class SimBackend final : public HostBackend<SimCode> {
 public:
  /// Lets `after` pass, then refuses `count`.
  struct Refusals {
    std::uint64_t count = 0;
    std::uint64_t after = 0;

    bool refuses();
  };

  SimBackend();

  void seed(std::uint64_t value);
  void refuse_allocations(Refusals refusals);
  void refuse_launches(Refusals refusals);
  void set_capacity(std::uint64_t size_bytes) { capacity_bytes_ = size_bytes; }
  void fault();

  /// What another library would do with a stream of its own: queue an action, which must not call Rill, and wait.
  /// A foreign stream runs only when it is waited for.
  void enqueue(ForeignStream stream, std::function<void()> action);
  void synchronize(ForeignStream stream);

  std::shared_ptr<void> allocate(Space space, std::size_t size_bytes) override;
  bool on_acquire(Block& block) override;
  void run(int lane, const Command& command, const std::byte* arguments) override;
  void wait(int lane, Point point) override;
  void mark(Point point) override;
  bool reached(Point point) override;
  void synchronize(Point point) override;
  void wait_for_stream(int lane, ForeignStream stream) override;
  void hold_stream(ForeignStream stream, Point point) override;
  ForeignStream make_stream(Priority priority) override;
  std::unique_ptr<Channel> open_channel() override;
  void write(int lane, void* to, std::span<const std::byte> bytes) override;
  /// All memory serves, so the answer is random, to try both ways.
  bool is_pinned(const void* address) override;
  bool reaches(Backend& other) override { return dynamic_cast<SimBackend*>(&other) != nullptr; }
  std::unique_ptr<Executable> bake(const GraphSpec& spec) override;
  void replay(int lane, Executable& graph, const Bytes& arguments) override;

 private:
  class LateChannel;

  /// The moment at which a lane has done this many items.
  struct Position {
    int lane = 0;
    std::uint64_t items = 0;
  };

  struct Item {
    Position after;
    std::function<void()> action;
  };

  struct Lane {
    std::deque<Item> items;
    std::uint64_t done = 0;
    std::deque<std::uint64_t> marks;  ///< The positions of the marks not yet passed.
    std::uint64_t marks_passed = 0;
  };

  static constexpr int streams = 8;

  static int lane_of(ForeignStream stream);
  Position end_of(int lane) const { return {lane, lanes_[lane].done + lanes_[lane].items.size()}; }
  Position position_of(Point point) const;
  bool passed(Position position) const { return lanes_[position.lane].done >= position.items; }
  void push_mark(int lane);
  void step(int lane);
  void advance(Position goal);
  void run_shuffled(const GraphSpec& graph);
  void check_alive() const;

  std::atomic<std::uint64_t> capacity_bytes_{~std::uint64_t{0}};
  std::atomic<std::uint64_t> allocated_bytes_{0};
  std::mutex mutex_;  ///< Guards what follows, and is held while kernels run: the device does one thing at a time.
  std::array<Lane, max_lanes + streams> lanes_;  ///< Rill's, then the foreign streams.
  std::mt19937_64 random_;
  Refusals allocations_;
  Refusals launches_;
  std::string fault_;
  std::intptr_t streams_made_ = 0;
};

}  // namespace rill::detail
