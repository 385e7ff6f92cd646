// A loop's kernels come sooner than a scheduler can hand them out, so oneTBB's threads stay for a while after each
// job, and watch for their share of the next.
//
// Nobody waits for a helper to arrive: whoever runs out of work takes from the others' shares. A thread may read the
// job only between claiming some units and counting them as done, since the job cannot end meanwhile.

#include "backend/cpu/team.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <bit>
#include <chrono>
#include <mutex>
#include <utility>
#include <vector>

#include "base/bytes.hpp"
#include "base/host.hpp"
#include "base/spin.hpp"

namespace rill::detail {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t apart_bytes = 128;

class Team {
 public:
  void run(std::int64_t work, std::int64_t least_work, const WorkPart& part) {
    if (work <= 1 || size_ == 1) return part(0, work);
    const std::lock_guard lock(job_mutex_);
    const int units = share_out(work, least_work, part);
    recruit();
    const auto has_ended = [this] { return units_left_ == 0; };
    // A look at the others' shares slows their owners, who are about to end if each has only one piece.
    if (use_up(seats_[0]) > 1 || units <= size_ || !spin_until(has_ended, 2us)) use_up_all(0);
    if (!spin_until(has_ended)) {
      for (int left = units_left_; left != 0; left = units_left_) units_left_.wait(left);
    }
    if (!error_) return;
    has_failed_ = false;
    std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  /// Units that nobody has claimed.
  struct alignas(8) Share {
    std::uint32_t first;
    std::uint16_t count;
    std::uint16_t least;  ///< In a claim.
  };

  struct alignas(apart_bytes) Seat {
    std::atomic<Share> share{Share{}};
    std::atomic<bool> is_taken{false};
  };

  /// Returns the number of units.
  int share_out(std::int64_t work, std::int64_t least_work, const WorkPart& part) {
    // A power of two keeps the threads' vectors aligned, and off each other's cache lines.
    const auto unit = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(work / size_ / 128) | 1));
    const auto units = static_cast<int>(divide_up(work, unit));
    const auto least = static_cast<std::uint16_t>(std::clamp<std::int64_t>(least_work / unit, 1, 1024));
    job_ = {&part, work, unit};
    units_left_.store(units, std::memory_order_relaxed);
    const int used = std::min(size_, units);
    const auto start_of = [&](std::int64_t seat) { return static_cast<std::uint32_t>(units * seat / used); };
    for (int seat = 0; seat < used; ++seat) {
      const Share share{start_of(seat), static_cast<std::uint16_t>(start_of(seat + 1) - start_of(seat)), least};
      seats_[seat].share.store(share, std::memory_order_release);
    }
    return units;
  }

  /// Takes an eighth of what is left at a time, so that others can help with uneven work. Returns how often.
  int use_up(Seat& seat) {
    int pieces = 0;
    int done = 0;
    for (Share share = seat.share; share.count > 0;) {
      const auto count = std::min<std::uint16_t>(share.count, std::max<int>(share.least, share.count / 8));
      const Share rest{share.first + count, static_cast<std::uint16_t>(share.count - count), share.least};
      if (!seat.share.compare_exchange_weak(share, rest)) continue;
      run_part(share.first * job_.unit, std::min(rest.first * job_.unit, job_.work));
      share = rest;
      ++pieces;
      done += count;
    }
    if (done > 0 && units_left_.fetch_sub(done) == done) units_left_.notify_one();
    return pieces;
  }

  void use_up_all(int first) {
    for (int at = 0; at < size_; ++at) use_up(seats_[(first + at) % size_]);
  }

  void run_part(std::int64_t begin, std::int64_t end) noexcept try { (*job_.part)(begin, end); } catch (...) {
    if (!has_failed_.exchange(true)) error_ = std::current_exception();
  }

  /// Each helper brings two more, so the caller does not pay for waking them all.
  void recruit() {
    int hired = hired_.fetch_add(0);  // As a write, so that a helper who leaves unseen by this sees its share.
    if (hired == size_ - 1) return;
    // oneTBB would start a thread for a queued task even where the program allows none.
    const auto allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
    const int wanted = std::min(hired + 2, static_cast<int>(std::min<std::size_t>(size_, allowed)) - 1);
    if (hired >= wanted || !hired_.compare_exchange_strong(hired, wanted)) return;
    for (; hired < wanted; ++hired) arena_.enqueue([this] { help(); });
  }

  void help() {
    if (units_left_ > 0) recruit();
    int own = 1;
    while (seats_[own].is_taken.exchange(true)) own = own % (size_ - 1) + 1;
    Seat& seat = seats_[own];
    use_up_all(own);
    while (spin_until([&] { return seat.share.load().count > 0; })) {
      if (use_up(seat) != 1) use_up_all(own);
    }
    seat.is_taken = false;
    --hired_;
    if (seat.share.load().count > 0) recruit();
  }

  const int size_ = cpu_thread_count();
  std::vector<Seat> seats_ = std::vector<Seat>(size_);  ///< The first is the caller's.
  tbb::task_arena arena_{size_};
  std::atomic<int> hired_{0};
  std::atomic<bool> has_failed_{false};
  std::exception_ptr error_;
  alignas(apart_bytes) std::mutex job_mutex_;  ///< Held by the caller, for the whole job.
  alignas(apart_bytes) struct {
    const WorkPart* part;
    std::int64_t work;
    std::int64_t unit;
  } job_{};
  alignas(apart_bytes) std::atomic<int> units_left_{0};
};

}  // namespace

int cpu_thread_count() { return std::min(tbb::info::default_concurrency(), usable_cpus()); }

void run_on_team(std::int64_t work, std::int64_t least_work, const WorkPart& part) {
  static auto& team = *new Team;
  team.run(work, least_work, part);
}

}  // namespace rill::detail
