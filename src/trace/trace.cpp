#include "trace/trace.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <vector>

#include "base/settings.hpp"
#include "trace/trace_file.hpp"

namespace rill::detail {
namespace {

std::atomic<const Profiler*> profiler_in_use{nullptr};
thread_local Origin wait_of_this_thread{};

constexpr std::array categories{"wait", "host", "message", "compile", "transfer", "tiles"};
constexpr std::array titles{"waits", "host functions", "messages", "compiles", "transfers", "tiles"};

/// Spans on one track must not overlap, so each takes the first of its kind that is free.
class Tracks {
 public:
  static Tracks& get() {
    static auto* const instance = new Tracks;
    return *instance;
  }

  Track take(Activity activity, TraceFile& file) {
    const auto kind = static_cast<std::size_t>(activity);
    const std::lock_guard lock(mutex_);
    std::vector<Track>& free = free_[kind];
    if (free.empty()) return file.add_track("host", fmt::format("{} {}", titles[kind], ++made_[kind]));
    std::ranges::pop_heap(free, std::greater(), &Track::number);
    const Track track = free.back();
    free.pop_back();
    return track;
  }

  void give_back(Activity activity, Track track) {
    const std::lock_guard lock(mutex_);
    std::vector<Track>& free = free_[static_cast<std::size_t>(activity)];
    free.push_back(track);
    std::ranges::push_heap(free, std::greater(), &Track::number);
  }

 private:
  std::mutex mutex_;  ///< Guards the rest.
  std::array<std::vector<Track>, categories.size()> free_;
  std::array<int, categories.size()> made_{};
};

}  // namespace

std::atomic<bool> anyone_watches{false};

void start_watching(const Profiler* profiler) {
  [[maybe_unused]] static const bool started = [&] {
    if (!settings().trace_path.empty()) TraceFile::open(settings().trace_path);
    profiler_in_use = profiler;
    return anyone_watches = profiler != nullptr || TraceFile::get() != nullptr;
  }();
}

const Profiler* attached_profiler() noexcept { return profiler_in_use; }

struct TracedSpan::Open {
  Activity activity;
  Label label;
  Track track{};
  std::int64_t start_nanoseconds = 0;
  std::uint64_t range = 0;
};

TracedSpan::Open* TracedSpan::open(Activity activity, const Origin& origin) {
  auto span = std::make_unique<Open>(activity, label_of(origin));
  if (activity == Activity::wait) wait_of_this_thread = origin;
  if (TraceFile* file = TraceFile::get()) span->track = Tracks::get().take(activity, *file);
  if (const Profiler* profiler = profiler_in_use)
    span->range = profiler->start(
        fmt::format("{}: {}", categories[static_cast<std::size_t>(activity)], describe(origin)).c_str());
  span->start_nanoseconds = host_nanoseconds();
  return span.release();
}

void TracedSpan::close(Open* span) noexcept {
  const std::int64_t end_nanoseconds = host_nanoseconds();
  const std::unique_ptr<Open> owned(span);
  if (span->activity == Activity::wait) wait_of_this_thread = {};
  if (const Profiler* profiler = profiler_in_use) profiler->end(span->range);
  TraceFile* file = TraceFile::get();
  if (file == nullptr) return;
  file->add_span(span->track, categories[static_cast<std::size_t>(span->activity)], span->label,
                 span->start_nanoseconds, end_nanoseconds);
  Tracks::get().give_back(span->activity, span->track);
}

Origin current_wait() noexcept { return wait_of_this_thread; }

}  // namespace rill::detail
