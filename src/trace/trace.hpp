// What Rill tells those who watch it: the file that RILL_TRACE names, and a profiler that takes NVTX ranges.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "base/message.hpp"

namespace rill::detail {

/// A profiler's calls. Ranges that are pushed nest within a thread; those that are started need not.
struct Profiler {
  std::uint64_t (*start)(const char* name);
  void (*end)(std::uint64_t range);
  void (*push)(const char* name);
  void (*pop)();
};

/// Only the first call that succeeds does anything. Throws SettingError if the file cannot be written.
void start_watching(const Profiler* profiler);

extern std::atomic<bool> anyone_watches;
/// Null if there is none.
const Profiler* attached_profiler() noexcept;

enum class Activity : std::uint8_t { wait, host_function, message, compile, transfer, tiles };

/// What the host does for as long as this exists. If nobody watches, it costs a load.
class TracedSpan {
 public:
  TracedSpan(Activity activity, const Origin& origin) {
    if (anyone_watches.load(std::memory_order_relaxed)) [[unlikely]]
      open_ = open(activity, origin);
  }
  TracedSpan(const TracedSpan&) = delete;
  TracedSpan& operator=(const TracedSpan&) = delete;
  ~TracedSpan() {
    if (open_ != nullptr) [[unlikely]]
      close(open_);
  }

 private:
  struct Open;

  static Open* open(Activity activity, const Origin& origin);
  static void close(Open* span) noexcept;

  Open* open_ = nullptr;
};

/// The program's call in which this thread waits. Its operation is null if there is none, or if nobody watches.
Origin current_wait() noexcept;

}  // namespace rill::detail
