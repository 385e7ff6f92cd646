#pragma once

#include <map>
#include <mutex>
#include <unordered_map>

#include "runtime/lanes.hpp"
#include "runtime/plan_cache.hpp"
#include "runtime/work.hpp"
#include "trace/trace_file.hpp"

namespace rill::detail {

/// One device's part of the trace. Around each launch or replay the device notes its own time, in memory that a worker
/// reads later. Guarded by the issue mutex.
class Timeline {
 public:
  /// In place of a launch's number.
  static constexpr int replay = -1;

  Timeline(Backend& backend, Lanes& lanes, KernelTable& kernels, TraceFile& file);

  /// What no batch may begin before, or null.
  Task* missing_kernel() const { return kernel_ != nullptr && !kernel_->finished() ? kernel_ : nullptr; }

  void begin_batch(const Work& work, const CachedPlan& cached);
  /// If the device refuses one of these two, that launch is left out.
  void before(int lane) noexcept;
  void after(int lane, int launch) noexcept;
  /// Call it once the lanes are marked.
  void end_batch();
  /// Has a worker write what has been issued, once it has ended.
  void hand_in();

 private:
  /// Those of a Plan's launches, and last that of its replay.
  using Labels = std::vector<std::pair<const char*, Label>>;

  struct Entry {
    std::shared_ptr<const Labels> labels;
    int launch;
    int lane;
    std::int64_t issued_nanoseconds;
  };

  /// Entry k has the times 2k and 2k + 1.
  struct Page {
    std::shared_ptr<void> times;
    std::vector<Entry> entries;
  };

  std::shared_ptr<const Labels> describe_plan(const Work& work, const CachedPlan& cached);
  void look_for_a_broken_fusion(const Work& work, std::uint64_t key);
  void stamp(int lane, std::size_t place);
  void write(Page& page, const Points& points);
  Track track_of(int lane);

  Backend& backend_;
  Lanes& lanes_;
  TraceFile& file_;
  const Track notes_;
  const std::optional<Clock> clock_;
  Kernel* const kernel_;  ///< It reads the time where the back end has no clock.

  std::unordered_map<std::uint64_t, std::shared_ptr<const Labels>> known_;
  std::shared_ptr<const Labels> labels_;
  Page page_;
  std::optional<std::int64_t> issued_nanoseconds_;

  /// The batch before this one, if a wait ended it.
  struct {
    Origin wait{};
    Batch batch;
    std::vector<const Buffer*> buffers;
    std::uint64_t key = 0;
  } cut_;
  std::unordered_map<std::uint64_t, std::size_t> launches_lost_;

  std::mutex writer_mutex_;  ///< Guards what follows.
  std::unique_ptr<Channel> channel_;
  std::map<int, Track> tracks_;
  std::optional<std::pair<std::int64_t, std::int64_t>> offset_;  ///< From the device's clock, and when it was found.
  std::vector<std::shared_ptr<void>> spare_;
};

}  // namespace rill::detail
