#include "backend/cuda/cuda_events.hpp"

#include <utility>

namespace rill::detail::cuda {

void Events::mark(Point point, CUstream stream) {
  Lane& lane = lanes_[point.lane];
  if (lane.put_off) record(lane);
  {
    const std::lock_guard lock(mutex_);
    lane.stream = stream;
    lane.put_off = true;
    lane.drained = false;
  }
  if (!std::exchange(lane.puts_off, false)) record(lane);
}

void Events::settle(int lane) {
  if (lanes_[lane].put_off) record(lanes_[lane]);
  lanes_[lane].puts_off = lanes_[lane].drained.exchange(false);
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
  lane.put_off.exchange(false) ? lane.events.push_back(event) : spare_.push_back(event);
}

void Events::make_wait(CUstream stream, Point point) {
  Lane& lane = lanes_[point.lane];
  if (lane.put_off) record(lane);
  std::unique_lock lock(mutex_);
  if (point.count <= lane.passed) return;
  CUevent event = lane.events[point.count - lane.passed - 1];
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
  const std::size_t at = point.count - lane.passed - 1;
  CUevent event = at < lane.events.size() ? lane.events[at] : nullptr;
  CUstream stream = lane.stream;
  lock.unlock();
  // If another thread recycles the event meanwhile, the point was passed, and either answer is safe.
  const CUresult result = event != nullptr ? driver().cuEventQuery(event) : driver().cuStreamQuery(stream);
  if (result == CUDA_ERROR_NOT_READY) return false;
  check(result, "running a kernel or copy");
  lock.lock();
  for (; lane.passed < point.count; ++lane.passed) {
    if (lane.events.empty()) {
      lane.put_off = false;
    } else {
      spare_.push_back(lane.events.front());
      lane.events.pop_front();
    }
  }
  lane.drained = lane.events.empty() && !lane.put_off;
  return true;
}

}  // namespace rill::detail::cuda
