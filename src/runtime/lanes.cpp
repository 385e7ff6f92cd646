#include "runtime/lanes.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace rill::detail {

template <class Call>
void Lanes::guarded(Call call) {
  if (lost_) return;
  try {
    call();
  } catch (const std::exception& error) {
    std::call_once(losing_, [&] {
      const std::string message =
          fmt::format("{} is lost, with its arrays: {}{}", device_name_, error.what(), describe_work_in_flight());
      fault_ = report_failure(std::make_exception_ptr(DeviceError(message)), {"a device", {}});
      lost_ = true;
    });
  }
}

FailurePtr Lanes::fault() const { return lost_ ? fault_ : nullptr; }

void Lanes::use(int lane) {
  if (marked_[lane] == 0 && unmarked_[lane] == 0) used_.push_back(lane);
}

Point Lanes::opened(int lane) {
  use(lane);
  unmarked_[lane].store(marked_[lane] + 1, std::memory_order_relaxed);
  return {lane, marked_[lane] + 1};
}

Point Lanes::run(int lane, const Command& command, const std::byte* arguments) {
  backend_.run(lane, command, arguments);
  return opened(lane);
}

Point Lanes::replay(int lane, Executable& graph, const Bytes& arguments) {
  backend_.replay(lane, graph, arguments);
  return opened(lane);
}

Point Lanes::write(int lane, void* to, std::span<const std::byte> bytes) {
  backend_.write(lane, to, bytes);
  return opened(lane);
}

void Lanes::add_wait(int lane, Point point) {
  awaited_[lane][point.lane] = point.count;
  if (known(point)) return;
  if (unmarked_[point.lane] == point.count) mark(point.lane);
  guarded([&] { backend_.wait(lane, point); });
}

void Lanes::mark(int lane) {
  use(lane);
  ++marked_[lane];
  guarded([&] { backend_.mark({lane, marked_[lane]}); });
  unmarked_[lane] = 0;
}

void Lanes::mark_all() {
  for (const int lane : used_) {
    if (unmarked_[lane] != 0) mark(lane);
  }
}

Points Lanes::last_marks() const {
  Points points;
  for (const int lane : used_) {
    if (!known({lane, marked_[lane]})) points.add({lane, marked_[lane]});
  }
  return points;
}

Point Lanes::mark_stream(ForeignStream stream) {
  // A lane that still waits for another stream would pass that wait on.
  const auto idle = [this](int lane) { return reached(Point{lane, marked_[lane]}); };
  for (int tries = 1; tries < foreign_lanes && !idle(first_foreign_lane + foreign_turn_); ++tries) {
    foreign_turn_ = (foreign_turn_ + 1) % foreign_lanes;
  }
  const int lane = first_foreign_lane + foreign_turn_;
  if (!lost_) backend_.wait_for_stream(lane, stream);
  mark(lane);
  return {lane, marked_[lane]};
}

void Lanes::hold_stream(ForeignStream stream, const Points& points) {
  for (const Point point : points) {
    if (!known(point)) backend_.hold_stream(stream, point);
  }
}

bool Lanes::all_known(const Points& points) const {
  return std::ranges::all_of(points, [this](Point point) { return known(point); });
}

void Lanes::end_batch(const std::vector<Origin>& origins) {
  // Listed before the marks, since those may be the first calls to meet its fault.
  Points points = last_marks();
  for (const int lane : used_) {
    if (unmarked_[lane] != 0) points.add({lane, unmarked_[lane]});
  }
  {
    const std::lock_guard lock(issued_mutex_);
    std::vector<Origin> recycled;
    for (; !issued_.empty() && all_known(issued_.front().points); issued_.pop_front())
      recycled = std::move(issued_.front().origins);
    recycled = origins;
    issued_.push_back({points, std::move(recycled)});
  }
  mark_all();
  while (!in_flight_.empty() && all_known(in_flight_.front())) in_flight_.pop_front();
  in_flight_.push_back(std::move(points));
}

std::string Lanes::describe_work_in_flight() {
  constexpr std::size_t most_named = 16;
  std::vector<std::string> names;
  const std::lock_guard lock(issued_mutex_);
  for (auto batch = issued_.rbegin(); batch != issued_.rend() && !all_known(batch->points); ++batch) {
    for (auto origin = batch->origins.rbegin(); origin != batch->origins.rend() && names.size() <= most_named;
         ++origin) {
      if (std::string name = describe(*origin); !std::ranges::contains(names, name)) names.push_back(std::move(name));
    }
  }
  if (names.size() > most_named) names.back() = "and more";
  return names.empty() ? "" : fmt::format("; in flight, latest first: {}", fmt::join(names, ", "));
}

Points Lanes::take_overdue() {
  constexpr std::size_t most_in_flight = 64;
  if (in_flight_.size() <= most_in_flight) return {};
  // Asking the device costs as much as a launch, so one wait makes room for many batches.
  in_flight_.erase(in_flight_.begin(), in_flight_.end() - most_in_flight / 2);
  return in_flight_.front();
}

void Lanes::learn(Point point) {
  std::uint64_t old = passed_[point.lane];
  while (old < point.count && !passed_[point.lane].compare_exchange_weak(old, point.count)) {
  }
}

bool Lanes::reached(Point point) {
  if (known(point)) return true;
  if (unmarked_[point.lane] == point.count) return false;
  guarded([&] {
    if (backend_.reached(point)) learn(point);
  });
  return known(point);
}

bool Lanes::reached(const Points& points) {
  return std::ranges::all_of(points, [this](Point point) { return reached(point); });
}

void Lanes::drain(Channel& channel) {
  guarded([&] { channel.synchronize(); });
}

void Lanes::synchronize(const Points& points) {
  for (const Point point : points) {
    if (known(point)) continue;
    guarded([&] { backend_.synchronize(point); });
    learn(point);
  }
}

}  // namespace rill::detail
