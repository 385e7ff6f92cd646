#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <rill/future.hpp>
#include <rill/host.hpp>
#include <rill/slice.hpp>
#include <utility>
#include <vector>

namespace rill::test {

/// An outside event that the test controls. It opens at the latest when it is destroyed.
class Gate {
 public:
  Gate() = default;
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }

  /// Queues an Op on `array` that ends when the gate opens. `arrive` gets the Op's view just before that, as a
  /// message would. The view's type gives the access.
  template <class ViewType, class Source>
  Future<> hold(Source&& array, std::function<void(const ViewType&)> arrive) {
    const auto post = [state = state_, arrive](ViewType view) {
      return state->when_open([arrive, view] { arrive(view); });
    };
    return on_host(concurrent(post), std::forward<Source>(array));
  }

  /// Holds back all later work on these elements, and leaves them as they are.
  Future<> hold(const Slice<int>& array) {
    return hold<View<int>>(array, [](const View<int>&) {});
  }

  void open() { state_->open(); }

 private:
  class State {
   public:
    Future<> when_open(std::function<void()> action) {
      const Promise<> promise;
      auto finish = [action = std::move(action), promise] {
        action();
        promise.set_value();
      };
      if (!defer(finish)) finish();
      return promise.future();
    }

    void open() {
      std::unique_lock lock(mutex_);
      open_ = true;
      const auto waiting = std::exchange(waiting_, {});
      lock.unlock();
      for (const auto& finish : waiting) finish();
    }

   private:
    bool defer(const std::function<void()>& finish) {
      const std::scoped_lock lock(mutex_);
      if (!open_) waiting_.push_back(finish);
      return !open_;
    }

    std::mutex mutex_;  // Guards the members below.
    bool open_ = false;
    std::vector<std::function<void()>> waiting_;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace rill::test
