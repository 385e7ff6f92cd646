#pragma once

// Messages are coroutines, which one thread at a time drives: the progress thread, or a waiter that helps it.

#include <mpi.h>

#include <chrono>
#include <coroutine>
#include <exception>
#include <functional>
#include <span>

namespace rill::detail::net {

/// Throws MessageError, saying that `action` failed and why.
void check(int status, const char* action);

/// Whether they have all ended.
bool test(std::span<MPI_Request> requests);
inline bool test(MPI_Request& request) { return test({&request, 1}); }

/// A coroutine that nobody waits for. It must not throw.
struct Job {
  struct promise_type {
    Job get_return_object() noexcept { return {}; }
    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() noexcept {}
    void unhandled_exception() noexcept { std::terminate(); }
  };
};

/// A `low` job may start a millisecond late, since its poster keeps calling MPI as a rule.
enum class Urgency : std::uint8_t { low, high };

/// Calls `start` on the thread that drives them.
void on_progress_thread(std::function<void()> start, Urgency urgency = Urgency::high);
/// Without one, the progress thread's polls take their time from the kernels, and from the thread that queues them.
/// So when threads stop waiting in Rill, it takes the messages over within 2 ms, and not 0.2.
bool has_spare_cpu();

/// `co_await Until(done)` polls. What `done` throws is thrown there.
class Until {
 public:
  explicit Until(std::function<bool()> done) : done_(std::move(done)) {}

  bool await_ready() noexcept;
  void await_suspend(std::coroutine_handle<> job);
  void await_resume() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::function<bool()> done_;
  std::exception_ptr error_;
};

/// For a thread of Rill's own, whose sleeps would otherwise each last 50 us more.
void sharpen_sleeps();

/// Spends the time between two polls: little soon after something has happened, and then a small share of the wait.
class Backoff {
 public:
  void reset() { since_ = std::chrono::steady_clock::now(); }
  std::chrono::nanoseconds rest() const;
  void pause() const;

 private:
  std::chrono::steady_clock::time_point since_ = std::chrono::steady_clock::now();
};

}  // namespace rill::detail::net
