// A graph is its calls, already checked. A launch appends them to the windows again, so they are fused, baked and
// ordered with other work by the same road as any loop.
#pragma once

#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "runtime/recorder.hpp"

namespace rill::detail {

class Recording {
 public:
  struct Place {
    Engine* engine;  ///< Null for a call.
    Origin origin;
    Ref<StreamState> stream;
  };
  /// Queues its Ops, and returns their future, or null.
  using Call = std::function<std::shared_ptr<FutureState>()>;

  void add_kernel(Place place, const Function& function, OpTraits traits, std::span<const std::byte> arguments,
                  const Domain* domain, std::span<const Touch> touches, Reach reach);
  /// Returns what stands for the call's future while nothing runs.
  std::shared_ptr<FutureState> add_call(const Origin& origin, Call call);
  /// Says that the last call uses the storage, or all of another graph's.
  void use(Storage& storage, Mode mode) { hold(storage, mode); }
  void use_all_of(const Recording& inner);

  std::shared_ptr<FutureState> launch(const Origin& origin) const;

 private:
  struct Held {
    Ref<Storage> storage;
    std::size_t first_step;
    std::size_t last_step = 0;
    bool written = false;
    bool starts_overwritten = true;  ///< So it is a temporary, once nobody else has it.
  };
  struct Step {
    Place place;
    Call call;
    const Function* function = nullptr;
    OpTraits traits{};
    Reach reach{};
    Bytes arguments;
    std::optional<Domain> domain;
    std::vector<Touch> touches;
    std::vector<std::size_t> held;  ///< By touch.
  };
  class Launching;

  std::size_t hold(Storage& storage, Mode mode, bool overwrites_all = false);

  std::vector<Step> steps_;
  std::vector<Held> held_;
  std::unordered_map<const Storage*, std::size_t> places_;
  std::vector<Engine*> engines_;
};

/// Makes the call now, or at each launch of the graph that is being recorded.
std::shared_ptr<FutureState> now_or_recorded(const Origin& origin, Recording::Call call);

}  // namespace rill::detail
