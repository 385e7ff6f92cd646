#include "mpi/progress.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>

#include <condition_variable>
#include <mutex>
#include <rill/mpi/communicator.hpp>
#include <thread>
#include <vector>

#include "base/host.hpp"
#include "runtime/watch.hpp"

namespace rill::detail::net {
namespace {

class Progress {
 public:
  static Progress& get() {
    static auto* const instance = new Progress;
    return *instance;
  }

  void post(std::function<void()> start) {
    const std::lock_guard lock(mutex_);
    posted_.push_back(std::move(start));
    is_awaited_ = true;
    if (!stands_by_) woken_.notify_one();
  }

  void suspend(Until& until, std::coroutine_handle<> job) { waiting_.emplace_back(&until, job); }

  /// Returns whether anything has happened.
  bool take_turn() {
    if (is_driven_.exchange(true)) return false;
    std::unique_lock lock(mutex_);
    const auto posted = std::exchange(posted_, {});
    lock.unlock();
    for (const auto& start : posted) start();
    bool moved = !posted.empty();
    for (const auto& [until, job] : std::exchange(waiting_, {})) {
      const bool is_done = until->await_ready();
      is_done ? job.resume() : suspend(*until, job);
      moved |= is_done;
    }
    lock.lock();
    is_awaited_ = !waiting_.empty() || !posted_.empty();
    is_driven_ = false;
    return moved;
  }

  void note_help() {
    if (was_helped_.exchange(true)) return;
    // Its thread may be in a sleep that only a post ends.
    const std::lock_guard lock(mutex_);
    if (!stands_by_) woken_.notify_one();
  }

 private:
  /// The progress thread stays asleep for as long as these calls keep coming.
  static bool help() {
    Progress& self = get();
    if (!self.is_awaited_) return false;
    self.note_help();
    self.take_turn();
    return self.is_awaited_;
  }

  Progress() {
    poll_with_waiters(help);
    std::thread([this] { serve(); }).detach();
  }

  [[noreturn]] void serve() {
    sharpen_sleeps();
    for (Backoff backoff;; take_turn() ? backoff.reset() : std::this_thread::yield()) {
      std::unique_lock lock(mutex_);
      stands_by_ = was_helped_.exchange(false);
      const auto rest = stands_by_ ? std::chrono::microseconds(has_spare_cpu() ? 100 : 1000) : backoff.rest();
      if ((!posted_.empty() && !stands_by_) || rest.count() == 0) continue;
      is_awaited_ || stands_by_ ? static_cast<void>(woken_.wait_for(lock, rest)) : woken_.wait(lock);
    }
  }

  std::atomic<bool> was_helped_{false};
  std::atomic<bool> is_awaited_{false};  ///< Some job is posted or suspended.
  std::atomic<bool> is_driven_{false};   ///< Whoever sets it has `waiting_`, and all that the jobs use.
  std::vector<std::pair<Until*, std::coroutine_handle<>>> waiting_;
  std::mutex mutex_;  ///< Guards what follows.
  std::condition_variable woken_;
  std::vector<std::function<void()>> posted_;
  bool stands_by_ = false;
};

}  // namespace

void check(int status, const char* action) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int size = 0;
  MPI_Error_string(status, text.data(), &size);
  throw mpi::MessageError(fmt::format("{} failed: {}", action, text.data()));
}

bool test(std::span<MPI_Request> requests) {
  int done = 0;
  check(MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE), "a message");
  return done != 0;
}

void on_progress_thread(std::function<void()> start, Urgency urgency) {
  if (urgency == Urgency::low && !has_spare_cpu()) Progress::get().note_help();
  Progress::get().post(std::move(start));
}

bool has_spare_cpu() { return usable_cpus() > 2; }

bool Until::await_ready() noexcept try { return done_(); } catch (...) {
  error_ = std::current_exception();
  return true;
}

void Until::await_suspend(std::coroutine_handle<> job) { Progress::get().suspend(*this, job); }

void sharpen_sleeps() { prctl(PR_SET_TIMERSLACK, 1000); }

std::chrono::nanoseconds Backoff::rest() const {
  using namespace std::chrono_literals;
  const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - since_;
  if (waited < (has_spare_cpu() ? 1000us : 20us)) return 0ns;
  return std::clamp<std::chrono::nanoseconds>(waited / (has_spare_cpu() ? 64 : 4), 20us, waited < 1s ? 500us : 2ms);
}

void Backoff::pause() const {
  const auto time = rest();
  time.count() > 0 ? std::this_thread::sleep_for(time) : std::this_thread::yield();
}

}  // namespace rill::detail::net
