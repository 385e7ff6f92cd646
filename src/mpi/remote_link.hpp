#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>

#include "mpi/packet.hpp"
#include "mpi/progress.hpp"

namespace rill::detail::net {

/// The client's end of one remote device. Whoever waits reads the replies.
class Link {
 public:
  Link(MPI_Comm ranks, int server, int device) : ranks_(ranks), server_(server), device_(device) {}

  /// Adds a request to the packet that ship() sends.
  template <class... T>
  void add(Request request, const T&... values) {
    const std::lock_guard lock(out_mutex_);
    if (is_closed_) return;
    if (out_.size_bytes() == 0) out_.put(device_);
    out_.put(request, values...);
    if (out_.size_bytes() >= piece_bytes) send();
  }
  void ship();

  /// Sends a request, and returns its answer. Throws what the server has met.
  template <class... T>
  Packet ask(Request request, const T&... values) {
    const std::uint64_t number = ++questions_;
    add(request, number, values...);
    return answer_to(number);
  }

  /// These throw DeviceError if the device is lost.
  bool reached(Point point);
  void synchronize(Point point);
  void check_alive();

  void add_download(int lane, const Transfer& transfer);
  /// Returns once no download is on its way to those bytes.
  void wait_for_downloads(std::uintptr_t first, std::size_t size_bytes);

  /// Returns when the server has done all that it was asked.
  void close();

  static constexpr std::size_t piece_bytes = 16 << 20;

 private:
  void send();
  Job see_out();
  void read_replies();
  Packet answer_to(std::uint64_t number);
  void poll_until(const std::function<bool()>& done);

  MPI_Comm ranks_;
  const int server_;
  const int device_;
  std::atomic<std::uint64_t> questions_{0};
  std::atomic<bool> is_closed_{false};

  std::mutex out_mutex_;  ///< Guards what follows, and keeps packets in order.
  Packet out_;
  std::deque<std::pair<Packet, MPI_Request>> sent_;
  std::atomic<bool> is_seen_out_{false};

  std::mutex in_mutex_;  ///< Guards what follows, and keeps replies in order.
  std::array<std::uint64_t, max_lanes> reached_{};
  std::map<std::uint64_t, Packet> answers_;
  std::multimap<std::uintptr_t, std::size_t> downloads_;  ///< Sizes by address.
  std::string fault_;
};

}  // namespace rill::detail::net
