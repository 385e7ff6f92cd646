#include "mpi/remote_link.hpp"

#include <fmt/format.h>

#include <rill/mpi/communicator.hpp>

#include "mpi/progress.hpp"

namespace rill::detail::net {

/// MPI may need to be called for a send to go on, so the progress thread sees each one out.
Job Link::see_out() {
  try {
    co_await Until([this] {
      const std::unique_lock lock(out_mutex_, std::try_to_lock);
      if (!lock) return false;
      while (!sent_.empty() && test(sent_.front().second)) sent_.pop_front();
      return is_seen_out_ = !sent_.empty(), sent_.empty();
    });
  } catch (const mpi::MessageError& error) {
    const std::lock_guard lock(in_mutex_);
    fault_ = error.what();
    is_seen_out_ = false;
  }
}

void Link::send() {
  auto& [packet, request] = sent_.emplace_back(std::exchange(out_, Packet()), MPI_REQUEST_NULL);
  const int size_bytes = static_cast<int>(packet.size_bytes());
  check(MPI_Isend(packet.data(), size_bytes, MPI_BYTE, server_, request_tag, ranks_, &request),
        "a remote device's message");
  // Batches in flight are bounded, but the pieces of an upload are not.
  if (packet.size_bytes() >= piece_bytes) check(MPI_Wait(&request, MPI_STATUS_IGNORE), "a remote device's message");
  if (!is_seen_out_.exchange(true)) on_progress_thread([this] { see_out(); }, Urgency::low);
}

void Link::ship() {
  const std::lock_guard lock(out_mutex_);
  if (out_.size_bytes() > 0 && !is_closed_) send();
}

void Link::read_replies() {
  if (is_closed_) return;
  while (auto received = Packet::receive(ranks_, server_, reply_tag(device_))) {
    Packet& packet = received->second;
    const auto reply = packet.take<Reply>();
    if (reply == Reply::answer) {
      const auto number = packet.take<std::uint64_t>();
      answers_.emplace(number, std::move(packet));
    } else if (reply == Reply::reached) {
      const auto point = packet.take<Point>();
      reached_[point.lane] = point.count;
    } else if (reply == Reply::downloaded) {
      const auto to = packet.take<std::uintptr_t>();
      const auto [first, last] = downloads_.equal_range(to);
      const std::span<std::byte> bytes = packet.take_bytes();
      std::ranges::copy(bytes, reinterpret_cast<std::byte*>(to));
      downloads_.erase(std::ranges::find(first, last, bytes.size(), [](const auto& entry) { return entry.second; }));
    } else {
      fault_ = fmt::format("on rank {}, {}", server_, packet.take<std::string>());
    }
  }
}

/// `done` is called with the replies' mutex held.
void Link::poll_until(const std::function<bool()>& done) {
  ship();
  for (const Backoff backoff;; backoff.pause()) {
    const std::lock_guard lock(in_mutex_);
    read_replies();
    if (done()) return;
    if (!fault_.empty()) throw DeviceError(fault_);
  }
}

void Link::check_alive() {
  if (is_closed_) throw DeviceError("MPI has ended, and with it the devices of other ranks");
}

Packet Link::answer_to(std::uint64_t number) {
  poll_until([&] { return answers_.contains(number); });
  std::unique_lock lock(in_mutex_);
  Packet answer = std::move(answers_.extract(number).mapped());
  lock.unlock();
  const auto refusal = answer.take<Refusal>();
  if (refusal == Refusal::none) return answer;
  const std::string message = fmt::format("on rank {}, {}", server_, answer.take<std::string>());
  if (refusal == Refusal::compile) throw CompileError(message);
  throw DeviceError(message);
}

bool Link::reached(Point point) {
  bool has = false;
  poll_until([&] { return has = reached_[point.lane] >= point.count, has || fault_.empty(); });
  return has;
}

void Link::synchronize(Point point) {
  poll_until([&] { return reached_[point.lane] >= point.count; });
}

void Link::add_download(int lane, const Transfer& transfer) {
  std::unique_lock lock(in_mutex_);
  downloads_.emplace(transfer.to, transfer.size_bytes);
  lock.unlock();
  add(Request::download, lane, transfer);
}

void Link::wait_for_downloads(std::uintptr_t first, std::size_t size_bytes) {
  const auto is_clear = [&] {
    return std::none_of(downloads_.lower_bound(first - std::min(first, piece_bytes)),
                        downloads_.lower_bound(first + size_bytes),
                        [&](const auto& entry) { return entry.first + entry.second > first; });
  };
  std::unique_lock lock(in_mutex_);
  if (is_clear()) return;
  lock.unlock();
  poll_until(is_clear);
}

void Link::close() {
  try {
    if (questions_ > 0) ask(Request::nothing);
  } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): a lost device has nothing left to do.
  }
  for (const Backoff backoff; is_seen_out_;) backoff.pause();
  const std::scoped_lock lock(out_mutex_, in_mutex_);
  is_closed_ = true;
  fault_ = "MPI has ended, and with it the devices of other ranks";
}

}  // namespace rill::detail::net
