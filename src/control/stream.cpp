// Events, and waits on streams and arrays. Each is written as an action, which a graph keeps for its launches.
#include <rill/array.hpp>
#include <rill/host.hpp>

#include "array/arrays.hpp"
#include "array/calls.hpp"
#include "array/index_call.hpp"
#include "compile/builtins.hpp"
#include "runtime/post_gate.hpp"
#include "runtime/process.hpp"
#include "runtime/recording.hpp"

namespace rill {
namespace detail {

struct EventState {
  Engine& engine;
  Handle nanoseconds;  ///< No storage unless it is timed.
  Tokens tokens;       ///< Guarded by the window's mutex.
};

namespace {

template <class Action>
void run_or_record(const Origin& origin, Action action) {
  now_or_recorded(origin, [action = std::move(action)] { return action(), nullptr; });
}

EventState& checked_event(const std::shared_ptr<EventState>& state) {
  if (!state) throw Error("the event was moved from");
  return *state;
}

template <class TakeTokens>
Future<> when_passed(Engine& engine, const Origin& origin, TakeTokens take_tokens) {
  Recorder recorder(engine, origin, {});
  Future<> future(recorder.when_written([&](ReadyTask& task) {
    for (const Ref<Buffer>& token : take_tokens()) task.await(*token);
  }));
  recorder.commit();
  return future;
}

Future<> when_passed(const EventState& event, const Origin& origin) {
  return when_passed(event.engine, origin, [&] { return event.tokens; });
}

void hold_stream(StreamState& stream, const std::shared_ptr<FutureState>& key, const Origin& origin) {
  post_gate(stream.engine, key, origin, {&stream}, [&](Recorder& recorder, const auto& task) {
    const Ref<Buffer> token = stream.engine.make_token();
    task->add_claim(*token, {}, Mode::update);
    recorder.post(task);
    recorder.await({token});
  });
}

/// Where kernels cannot read the time, the device writes a ticket, which a host function then turns into it.
void stamp(const Clock& clock, StreamState& stream, const Handle& now, const Origin& origin) {
  const auto define = [&] { return Function{.name = "clock", .code = clock.stamp}; };
  const std::array<std::int64_t, 2> arguments{1, 0};
  const std::array touches{touch_of(now, sizeof(std::int64_t), Mode::overwrite)};
  {
    Recorder recorder(stream.engine, origin);
    recorder.check(*Storage::of(now), Mode::overwrite);
    recorder.kernel(function_for(define, &stream.engine), {OpKind::native}, std::as_bytes(std::span(arguments)),
                    nullptr, touches);
    recorder.commit();
  }
  const ScopeGuard off_the_stream(Scope{.recording = current_scope().recording});
  const auto read = [take = clock.take_nanoseconds](View<std::int64_t> time) { time[0] = take(time[0]); };
  post_host(concurrent(read), origin.site, Slice<std::int64_t>(now));
}

Handle read_clock(StreamState& stream, const Origin& origin) {
  const ScopeGuard scope(&stream, true);
  Handle now = new_array(stream.engine, element_of(int64_type), {1});
  if (!stream.engine.backend().traits().kernels_read_time) {
    const auto clock = stream.engine.backend().clock();
    if (!clock) fail<DeviceError>(origin, "{} has no clock that this rank can read", stream.engine.name());
    return stamp(*clock, stream, now, origin), now;
  }
  const Argument argument{&now, nullptr};
  IndexCall(clock_function(), {now.shape, nullptr}, &argument, origin).queue();
  return now;
}

}  // namespace

void hold_until(const std::shared_ptr<FutureState>& future, const Handle& array, CallSite site) {
  const Origin origin{"after", site};
  checked_future(future.get());
  if (array.shape.size() == 0) return;
  run_or_record(origin, [future, array, origin] {
    Storage& storage = *Storage::of(array);
    post_gate(storage.engine, future, origin, {}, [&](Recorder& recorder, const auto& task) {
      recorder.check(storage, Mode::update);
      recorder.move_to_device(storage, true);
      task->add_claim(*storage.device, part_region_of(array), Mode::update);
      recorder.post(task);
    });
  });
}

}  // namespace detail

Future<> Event::ready(CallSite site) const {
  const detail::Origin origin{"ready", site};
  detail::check_may_wait(origin);
  return detail::when_passed(detail::checked_event(state_), origin);
}

std::chrono::duration<double> Event::since(const Event& start, CallSite site) const {
  const detail::EventState& from = detail::checked_event(start.state_);
  const detail::EventState& to = detail::checked_event(state_);
  if (!from.nanoseconds.storage || !to.nanoseconds.storage) {
    detail::fail<Error>({"since", site}, "an event has no time; record both with rill::Timing::on");
  }
  if (&from.engine != &to.engine) {
    detail::fail<DeviceError>({"since", site}, "the events are on {} and on {}, whose clocks differ",
                              from.engine.name(), to.engine.name());
  }
  const auto read = [&](const detail::EventState& event) {
    return Slice<const std::int64_t>(event.nanoseconds).item(site);
  };
  return std::chrono::nanoseconds(read(to) - read(from));
}

detail::StreamState& Stream::state() const {
  if (!state_) throw Error("the stream was moved from");
  return *detail::StreamState::of(state_);
}

Device Stream::device() const { return Device(state().engine); }
const std::string& Stream::name() const { return state().name; }
int Stream::index() const { return state().index; }
Priority Stream::priority() const { return state().priority; }

Event Stream::record(Timing timing, CallSite site) const {
  const detail::Origin origin{"record", site};
  const auto event = std::make_shared<detail::EventState>(detail::EventState{state().engine});
  if (timing == Timing::on) event->nanoseconds = detail::read_clock(state(), origin);
  detail::run_or_record(origin, [stream = *this, event, origin] {
    detail::Recorder recorder(event->engine, origin, {&stream.state()});
    recorder.await({});
    event->tokens = stream.state().record();
    recorder.commit();
  });
  return Event(event);
}

void Stream::wait(const Event& event, CallSite site) const {
  const detail::Origin origin{"wait", site};
  const bool near = &detail::checked_event(event.state_).engine == &state().engine;
  detail::run_or_record(origin, [stream = *this, state = event.state_, near, origin] {
    if (!near) return detail::hold_stream(stream.state(), detail::when_passed(*state, origin).state(), origin);
    detail::Recorder recorder(state->engine, origin, {&stream.state()});
    recorder.await(state->tokens);
    recorder.commit();
  });
}

void Stream::wait_for_future(const std::shared_ptr<detail::FutureState>& future, CallSite site) const {
  const detail::Origin origin{"wait", site};
  detail::checked_future(future.get());
  detail::run_or_record(origin,
                        [stream = *this, future, origin] { detail::hold_stream(stream.state(), future, origin); });
}

Future<> Stream::ready(CallSite site) const {
  const detail::Origin origin{"ready", site};
  detail::check_may_wait(origin);
  if (state().foreign.load() != ForeignStream::none()) return record(Timing::off, site).ready(site);
  return detail::when_passed(state().engine, origin, [this] { return state().position(); });
}

ForeignStream Stream::share(CallSite site) const {
  const detail::Origin origin{"share", site};
  detail::check_may_wait(origin);
  detail::StreamState& stream = state();
  stream.engine.with_lanes(origin, [&](detail::Lanes&) {
    if (stream.foreign.load() == ForeignStream::none())
      stream.foreign = stream.engine.backend().make_stream(stream.priority);
  });
  stream.lead_foreign(origin);
  return stream.foreign;
}

}  // namespace rill
