#include "backend/cuda/cuda_events.hpp"

#include <algorithm>
#include <utility>

namespace rill::detail::cuda {

const Events::Recorded* Events::Lane::after(std::uint64_t count) const {
  const auto found = std::ranges::lower_bound(events, count, {}, &Recorded::count);
  return found != events.end() ? &*found : nullptr;
}

void Events::mark(Point point, CUstream stream) {
  Lane& lane = lanes_[point.lane];
  {
    const std::lock_guard lock(mutex_);
    lane.stream = stream;
    lane.put_off = point.count;
    lane.drained = false;
  }
  if (!std::exchange(lane.puts_off, false)) record(lane);
}

void Events::before_command(int lane, bool brief) {
  constexpr int most_delays = 8;
  Lane& own = lanes_[lane];
  if (own.put_off == 0) {
    own.delays = 0;
  } else if (!brief || ++own.delays > most_delays) {
    record(own);
  }
  if (brief || (own.drained && own.drained.exchange(false))) own.puts_off = true;
}

void Events::record(Lane& lane) {
  CUevent event = nullptr;
  {
    const std::lock_guard lock(mutex_);
    if (!spare_.empty()) {
      event = spare_.back();
      spare_.pop_back();
    }
  }
  if (event == nullptr) check(driver().cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "creating an event");
  check(driver().cuEventRecord(event, lane.stream), "recording an event");
  const std::lock_guard lock(mutex_);
  // Another thread may have seen the stream end meanwhile.
  const std::uint64_t count = lane.put_off.exchange(0);
  count != 0 ? lane.events.push_back({count, event}) : spare_.push_back(event);
  lane.delays = 0;
}

void Events::make_wait(CUstream stream, Point point) {
  Lane& lane = lanes_[point.lane];
  if (lane.put_off != 0) record(lane);
  std::unique_lock lock(mutex_);
  if (point.count <= lane.passed) return;
  CUevent event = lane.after(point.count)->event;
  lock.unlock();
  check(driver().cuStreamWaitEvent(stream, event, 0), "ordering two streams");
}

void Events::make_wait(CUstream stream, CUstream other) {
  if (relay_ == nullptr) check(driver().cuEventCreate(&relay_, CU_EVENT_DISABLE_TIMING), "creating an event");
  check(driver().cuEventRecord(relay_, other), "recording an event on another library's stream");
  check(driver().cuStreamWaitEvent(stream, relay_, 0), "ordering two streams");
}

bool Events::reached(Point point) {
  Lane& lane = lanes_[point.lane];
  std::unique_lock lock(mutex_);
  if (point.count <= lane.passed) return true;
  const Recorded* recorded = lane.after(point.count);
  const auto [count, event] = recorded != nullptr ? *recorded : Recorded{lane.put_off, nullptr};
  CUstream stream = lane.stream;
  lock.unlock();
  // If another thread recycles the event meanwhile, the point was passed, and either answer is safe.
  const CUresult result = event != nullptr ? driver().cuEventQuery(event) : driver().cuStreamQuery(stream);
  if (result == CUDA_ERROR_NOT_READY) return false;
  check(result, "running a kernel or copy");
  lock.lock();
  lane.passed = std::max(lane.passed, count);
  for (; !lane.events.empty() && lane.events.front().count <= lane.passed; lane.events.pop_front())
    spare_.push_back(lane.events.front().event);
  if (lane.put_off <= lane.passed) lane.put_off = 0;
  lane.drained = lane.events.empty() && lane.put_off == 0;
  return true;
}

}  // namespace rill::detail::cuda
