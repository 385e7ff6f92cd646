#pragma once

// Rill's waits under Boost.Fiber. rill.hpp does not include this; link to rill::fiber.

#include <boost/fiber/condition_variable.hpp>
#include <boost/fiber/fss.hpp>
#include <boost/fiber/operations.hpp>
#include <memory>
#include <mutex>
#include <rill/detail/fiber_hooks.hpp>

namespace rill {
namespace detail {

class BoostParker final : public Parker {
 public:
  void park(Deadline deadline) override {
    std::unique_lock lock(mutex_);
    const auto woken = [this] { return woken_; };
    if (deadline == Deadline::max()) {
      changed_.wait(lock, woken);
    } else {
      changed_.wait_until(lock, deadline, woken);
    }
    woken_ = false;
  }

  void unpark() override {
    const std::lock_guard lock(mutex_);
    woken_ = true;
    changed_.notify_one();
  }

 private:
  std::mutex mutex_;  ///< Guards `woken_`. It is never held while a fiber is suspended.
  bool woken_ = false;
  boost::fibers::condition_variable_any changed_;
};

inline boost::fibers::fiber_specific_ptr<char>& fiber_local() {
  static auto* const pointer = new boost::fibers::fiber_specific_ptr<char>([](char*) {});
  return *pointer;
}

}  // namespace detail

namespace fiber {

/// From now on, every wait in Rill on this thread suspends only the calling fiber, under whichever scheduling algorithm
/// the thread has. Call it on each thread that runs fibers, after use_scheduling_algorithm.
inline void enable() {
  static constexpr detail::FiberHooks hooks{
      [] { boost::this_fiber::yield(); },
      []() -> std::shared_ptr<detail::Parker> { return std::make_shared<detail::BoostParker>(); },
      []() -> const void* { return detail::fiber_local().get(); },
      [](const void* value) { detail::fiber_local().reset(static_cast<char*>(const_cast<void*>(value))); }};
  detail::enable_fibers(hooks);
}

}  // namespace fiber
}  // namespace rill
