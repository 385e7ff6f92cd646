#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <mutex>
#include <string>

#include "backend/backend.hpp"
#include "runtime/failure.hpp"

namespace rill::detail {

/// A device's lanes and their clocks. It marks lanes only when someone needs the point, and drops waits that are
/// known to be met. Once the device is lost, every point counts as reached, so that nobody waits for ever.
class Lanes {
 public:
  Lanes(Backend& backend, std::string device_name) : backend_(backend), device_name_(std::move(device_name)) {}

  const std::string& device_name() const noexcept { return device_name_; }

  // For the thread that holds the issue mutex.

  /// Each returns the lane's next point, which comes after the command.
  Point run(int lane, const Command& command, const std::byte* arguments);
  Point replay(int lane, Executable& graph, const Bytes& arguments);
  Point write(int lane, void* to, std::span<const std::byte> bytes);

  void wait(int lane, Point point) {
    if (point.lane != lane && awaited_[lane][point.lane] < point.count) add_wait(lane, point);
  }
  void wait(int lane, const Points& points) {
    for (const Point point : points) wait(lane, point);
  }
  void mark(int lane);
  /// Marks every lane that has commands after its last mark.
  void mark_all();
  /// The same, and counts them as one batch in flight.
  void end_batch(const std::vector<Origin>& origins);
  /// What to wait for so that the batches in flight stay bounded.
  Points take_overdue();
  Points last_marks() const;

  /// A marked point that comes after what is on the stream now. A stream that the driver refuses throws DeviceError,
  /// here and below, and does not lose the device.
  Point mark_stream(ForeignStream stream);
  /// Makes the stream wait for points that are marked.
  void hold_stream(ForeignStream stream, const Points& points);

  // For any thread.

  /// Whether it is reached, as far as anyone has asked the device.
  bool known(Point point) const { return lost_ || passed_[point.lane] >= point.count; }
  bool all_known(const Points& points) const;
  bool reached(Point point);
  bool reached(const Points& points);
  /// The points must be marked.
  void synchronize(const Points& points);
  /// Waits for a channel. If that fails, the device is lost.
  void drain(Channel& channel);
  /// Null unless the device is lost.
  FailurePtr fault() const;

 private:
  void use(int lane);
  Point opened(int lane);
  void add_wait(int lane, Point point);
  void learn(Point point);
  std::string describe_work_in_flight();
  template <class Call>
  void guarded(Call call);

  Backend& backend_;
  const std::string device_name_;

  std::array<std::array<std::uint64_t, max_lanes>, max_lanes> awaited_{};
  std::array<std::uint64_t, max_lanes> marked_{};
  std::deque<Points> in_flight_;
  int foreign_turn_ = 0;
  boost::container::small_vector<int, max_lanes> used_;  ///< The lanes that have had a command or a mark.

  std::array<std::atomic<std::uint64_t>, max_lanes>
      unmarked_{};  ///< A lane's next count, while that is in use; else 0.
  std::array<std::atomic<std::uint64_t>, max_lanes> passed_{};

  struct Issued {
    Points points;
    std::vector<Origin> origins;
  };
  std::mutex issued_mutex_;    ///< Guards `issued_`.
  std::deque<Issued> issued_;  ///< The batches that are not known to have ended, for the message of a fault.

  std::atomic<bool> lost_{false};
  std::once_flag losing_;
  FailurePtr fault_;  ///< Set before `lost_`.
};

}  // namespace rill::detail
