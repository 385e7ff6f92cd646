#include <rill/detail/exchange.hpp>

#include "backend/providers.hpp"
#include "base/fork.hpp"
#include "runtime/future_state.hpp"
#include "runtime/process.hpp"
#include "runtime/watch.hpp"

namespace rill::detail {

std::shared_ptr<FutureState> when_cuda_done(const std::vector<void*>& handles, bool events,
                                            std::function<std::shared_ptr<void>(const std::vector<int>&)> make) {
  struct Waiting {
    std::vector<int> statuses;
    std::atomic<std::size_t> left;
    decltype(make) make_value;
    std::shared_ptr<FutureState> future = std::make_shared<FutureState>();

    void arrive() {
      if (--left == 0) complete_from_outside(*future, make_value(statuses), nullptr);
    }
  };
  refuse_in_forked_child();
  start_background();
  const auto waiting = std::make_shared<Waiting>();
  auto future = FutureState::hand_out(waiting->future);
  waiting->statuses.resize(handles.size());
  waiting->left = handles.size() + 1;
  waiting->make_value = std::move(make);
  for (std::size_t at = 0; at < handles.size(); ++at) {
    const auto passed = [waiting, at, probe = probe_cuda(handles[at], events)] {
      const std::optional<int> status = probe();
      if (status) waiting->statuses[at] = *status;
      return status.has_value();
    };
    // The same number stands for another default stream on each device and thread, so those are polled one by one.
    const bool ambiguous = reinterpret_cast<std::uintptr_t>(handles[at]) <= 2;
    watch({ambiguous ? &waiting->statuses[at] : handles[at], -1}, 0, passed, [waiting] { waiting->arrive(); });
  }
  waiting->arrive();
  return future;
}

}  // namespace rill::detail
