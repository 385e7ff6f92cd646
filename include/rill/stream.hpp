#pragma once

#include <chrono>
#include <memory>
#include <rill/detail/counted.hpp>
#include <rill/detail/handle.hpp>
#include <rill/detail/scope.hpp>
#include <rill/device.hpp>
#include <rill/foreign_stream.hpp>
#include <rill/future.hpp>
#include <string>

namespace rill {
namespace detail {

struct EventState;

void hold_until(const std::shared_ptr<FutureState>& future, const Handle& array, CallSite site);

}  // namespace detail

enum class Timing : std::uint8_t { off, on };

/// A moment of a stream: the end of all that it had been given. Copies share it.
class Event {
 public:
  explicit Event(std::shared_ptr<detail::EventState> state) noexcept : state_(std::move(state)) {}

  Future<> ready(CallSite site = CallSite::here()) const;
  /// Waits for both events, and gives the time between them by the device's clock.
  /// Throws Error unless both were recorded with Timing::on, on one device.
  std::chrono::duration<double> since(const Event& start, CallSite site = CallSite::here()) const;

 private:
  friend class Stream;

  std::shared_ptr<detail::EventState> state_;
};

/// Adds an order and a priority to the Ops that are put on it: each starts after the one before has ended. It never
/// removes a dependency, so a forgotten wait is no race. Copies name the same stream, and any thread may use them.
class Stream {
 public:
  explicit Stream(detail::Ref<detail::Counted> state) noexcept : state_(std::move(state)) {}

  Device device() const;
  const std::string& name() const;
  int index() const;
  Priority priority() const;

  /// Calls `calls` now, and puts on this stream what it queues for this device: kernels, array maths, copies, host
  /// functions and launches of graphs. Other threads and fibers are not affected.
  template <class F>
  decltype(auto) run(F&& calls) const {
    const detail::ScopeGuard scope(&state(), false);
    return std::forward<F>(calls)();
  }

  Event record(Timing timing = Timing::off, CallSite site = CallSite::here()) const;

  /// What is put on this stream from now on follows the event, all that the other stream has now, or the future.
  /// The caller does not wait. A future's failure does not stop the stream; the program's next wait throws it.
  void wait(const Event& event, CallSite site = CallSite::here()) const;
  void wait(const Stream& other, CallSite site = CallSite::here()) const {
    wait(other.record(Timing::off, site), site);
  }
  template <class T>
  void wait(const Future<T>& future, CallSite site = CallSite::here()) const {
    wait_for_future(future.state(), site);
  }

  /// Ready when all that the stream has now has ended. It fails only if the device is lost.
  Future<> ready(CallSite site = CallSite::here()) const;
  /// Waits for that, and for no other stream.
  void sync(CallSite site = CallSite::here()) const { ready(site).get(); }

  /// A stream of the device's driver that keeps in step with this one from now on, as Device::wrap() describes.
  /// On `cpu` there is none.
  ForeignStream share(CallSite site = CallSite::here()) const;

  detail::StreamState& state() const;

  friend bool operator==(const Stream& a, const Stream& b) noexcept { return a.state_.get() == b.state_.get(); }

 private:
  void wait_for_future(const std::shared_ptr<detail::FutureState>& future, CallSite site) const;

  detail::Ref<detail::Counted> state_;
};

/// Queues an Op that ends with the future: later Ops on these elements wait for it, and its failure marks them.
template <class T, class Source>
void after(const Future<T>& future, Source&& array, CallSite site = CallSite::here()) {
  detail::hold_until(future.state(), array.writable_handle(), site);
}

}  // namespace rill
