#include "runtime/recording.hpp"

#include <algorithm>
#include <rill/when.hpp>

#include "base/settings.hpp"
#include "runtime/future_task.hpp"
#include "runtime/process.hpp"

namespace rill::detail {

std::size_t Recording::hold(Storage& storage, Mode mode, bool overwrites_all) {
  const std::size_t step = steps_.size() - 1;
  const auto [place, added] = places_.try_emplace(&storage, held_.size());
  if (added) held_.push_back({Ref(&storage), step});
  if (!std::ranges::contains(engines_, &storage.engine)) engines_.push_back(&storage.engine);
  Held& held = held_[place->second];
  held.last_step = step;
  held.written |= mode != Mode::read;
  if (step == held.first_step) held.starts_overwritten &= overwrites_all;
  return place->second;
}

void Recording::add_kernel(Place place, const Function& function, OpTraits traits, std::span<const std::byte> arguments,
                           const Domain* domain, std::span<const Touch> touches, Reach reach) {
  Step& step = steps_.emplace_back(Step{std::move(place), nullptr, &function, traits, reach});
  step.arguments.assign(arguments.begin(), arguments.end());
  if (domain != nullptr) step.domain = *domain;
  step.touches.assign(touches.begin(), touches.end());
  for (const Touch& touch : touches)
    step.held.push_back(hold(*touch.storage, touch.mode, touch.mode == Mode::overwrite && touch.region.whole()));
  // A launch ends when its lasting arrays are written. So a kernel that may print, or use raw pointers, writes one.
  const auto lasts = [&](const Touch& touch) {
    return touch.mode != Mode::read && !held_[places_.at(touch.storage)].starts_overwritten;
  };
  if (std::ranges::any_of(touches, lasts) || traits.kind == OpKind::map) return;
  const Ref witness(new Storage(*step.place.engine, element_type<char>, 1));
  step.touches.push_back({witness.get(), {}, Access::no_pointer, Mode::overwrite});
  step.held.push_back(hold(*witness, Mode::overwrite));
}

std::shared_ptr<FutureState> Recording::add_call(const Origin& origin, Call call) {
  steps_.push_back({{nullptr, origin, Ref(current_scope().stream)}, std::move(call)});
  const Error error(describe(origin) + ": the call was recorded into a graph, so it has no result; wait for launch()");
  return FutureState::refused(error);
}

void Recording::use_all_of(const Recording& inner) {
  for (const Held& held : inner.held_) {
    if (!held.storage->unique()) hold(*held.storage, held.written ? Mode::update : Mode::read);
  }
}

/// One launch. A temporary gets a new storage, which goes after its last step, so that fusion can remove it.
class Recording::Launching {
 public:
  Launching(const Recording& graph, const Origin& origin)
      : graph_(graph), origin_(origin), stream_(current_scope().stream), states_(graph.held_.size()) {
    for (Engine* engine : graph.engines_) {
      const Recorder recorder(*engine, origin, {});
      for (std::size_t at = 0; at < states_.size(); ++at) {
        const Held& held = graph.held_[at];
        if (&held.storage->engine != engine) continue;
        recorder.check(*held.storage, held.written ? Mode::update : Mode::read);
        states_[at].temporary =
            held.starts_overwritten && held.storage->unique() && !held.storage->foreign && !held.storage->borrowed;
      }
    }
  }

  std::shared_ptr<FutureState> run() {
    for (std::size_t at = 0; at < graph_.steps_.size(); ++at) {
      const Step& step = graph_.steps_[at];
      StreamState* stream = step.place.stream ? step.place.stream.get() : stream_;
      if (step.call) {
        commit();
        const ScopeGuard scope(Scope{stream});
        if (auto future = step.call()) futures_.push_back(std::move(future));
      } else {
        append(at, recorder_for(*step.place.engine, stream));
      }
    }
    for (Engine* engine : graph_.engines_) wait_for_writes(recorder_for(*engine, nullptr));
    commit();
    return futures_.size() == 1 ? std::move(futures_.front()) : join(std::move(futures_));
  }

 private:
  struct State {
    bool temporary = false;
    Ref<Storage> fresh;
  };

  void commit() {
    if (recorder_) recorder_->commit();
    recorder_.reset();
  }

  Recorder& recorder_for(Engine& engine, StreamState* stream) {
    if (!recorder_ || &recorder_->engine() != &engine || stream != recorder_stream_ || recorder_->due() ||
        sequential_) {
      commit();
      recorder_stream_ = stream;
      recorder_ = std::make_unique<Recorder>(engine, origin_, Scope{stream});
    }
    return *recorder_;
  }

  void append(std::size_t at, Recorder& recorder) {
    const Step& step = graph_.steps_[at];
    std::span<const Touch> touches = step.touches;
    const bool temporaries = std::ranges::any_of(step.held, [&](std::size_t held) { return states_[held].temporary; });
    if (temporaries) touches = touches_ = step.touches;
    for (std::size_t k = 0; temporaries && k < touches_.size(); ++k) {
      State& state = states_[step.held[k]];
      const Storage& model = *touches_[k].storage;
      if (state.temporary && !state.fresh) state.fresh = Ref(new Storage(model.engine, model.type, model.size));
      if (state.temporary) touches_[k].storage = state.fresh.get();
    }
    recorder.set_origin(step.place.origin);
    recorder.kernel(*step.function, step.traits, {step.arguments.data(), step.arguments.size()},
                    step.domain ? &*step.domain : nullptr, touches, step.reach);
    for (const std::size_t held : step.held) {
      if (temporaries && graph_.held_[held].last_step == at) states_[held].fresh = {};
    }
  }

  void wait_for_writes(Recorder& recorder) {
    recorder.set_origin(origin_);
    futures_.push_back(recorder.when_written([&](ReadyTask& task) {
      for (std::size_t at = 0; at < states_.size(); ++at) {
        const Storage& storage = *graph_.held_[at].storage;
        if (&storage.engine != &recorder.engine() || !graph_.held_[at].written || states_[at].temporary) continue;
        task.await(storage.buffer());
      }
    }));
  }

  const Recording& graph_;
  const Origin& origin_;
  StreamState* const stream_;
  const bool sequential_ = settings().sequential;
  std::vector<State> states_;  ///< By held storage.
  std::unique_ptr<Recorder> recorder_;
  StreamState* recorder_stream_ = nullptr;
  std::vector<Touch> touches_;
  FutureStates futures_;
};

std::shared_ptr<FutureState> Recording::launch(const Origin& origin) const { return Launching(*this, origin).run(); }

std::shared_ptr<FutureState> now_or_recorded(const Origin& origin, Recording::Call call) {
  check_may_queue(origin);
  Recording* recording = current_scope().recording;
  return recording != nullptr ? recording->add_call(origin, std::move(call)) : call();
}

}  // namespace rill::detail
