#include "backend/cuda/cuda_events.hpp"

namespace rill::detail::cuda {

void Events::record(Point point, CUstream stream) {
  CUevent event = nullptr;
  {
    const std::lock_guard lock(mutex_);
    if (!spare_.empty()) {
      event = spare_.back();
      spare_.pop_back();
    }
  }
  if (event == nullptr) check(driver().cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "creating an event");
  check(driver().cuEventRecord(event, stream), "recording an event");
  const std::lock_guard lock(mutex_);
  lanes_[point.lane].events.push_back(event);
}

CUevent Events::find(Point point) {
  const std::lock_guard lock(mutex_);
  const Lane& lane = lanes_[point.lane];
  return point.count <= lane.passed ? nullptr : lane.events[point.count - lane.passed - 1];
}

void Events::make_wait(CUstream stream, Point point) {
  if (CUevent event = find(point)) check(driver().cuStreamWaitEvent(stream, event, 0), "ordering two streams");
}

void Events::make_wait(CUstream stream, CUstream other) {
  if (relay_ == nullptr) check(driver().cuEventCreate(&relay_, CU_EVENT_DISABLE_TIMING), "creating an event");
  check(driver().cuEventRecord(relay_, other), "recording an event on another library's stream");
  check(driver().cuStreamWaitEvent(stream, relay_, 0), "ordering two streams");
}

bool Events::reached(Point point) {
  CUevent event = find(point);
  if (event == nullptr) return true;
  // If another thread recycles the event meanwhile, the point was passed, and either answer is safe.
  const CUresult result = driver().cuEventQuery(event);
  if (result == CUDA_ERROR_NOT_READY) return false;
  check(result, "running a kernel or copy");
  const std::lock_guard lock(mutex_);
  for (Lane& lane = lanes_[point.lane]; lane.passed < point.count; ++lane.passed) {
    spare_.push_back(lane.events.front());
    lane.events.pop_front();
  }
  return true;
}

}  // namespace rill::detail::cuda
