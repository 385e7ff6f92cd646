// A library's call that may be captured is an Op like a kernel. Any other is a host task that waits for no device: it
// makes a stream follow the buffers' last uses, lets the function queue on it, and makes that their last use.
#include <rill/library_call.hpp>
#include <rill/when.hpp>

#include "array/arrays.hpp"
#include "array/calls.hpp"
#include "array/function_task.hpp"
#include "array/raw_view.hpp"
#include "compile/builtins.hpp"
#include "runtime/future_task.hpp"
#include "runtime/process.hpp"
#include "runtime/workers.hpp"
#include "trace/trace.hpp"

namespace rill::detail {
namespace {

thread_local ForeignStream running_stream = ForeignStream::none();

struct LibraryArray {
  FoundView view;
  Handle array;
};

/// The views that stand for arrays, and their device.
struct LibraryArrays {
  LibraryArrays(const std::vector<FoundView>& views, const Origin& origin) {
    CommonDevice device(origin);
    for (const FoundView& view : views) {
      Handle array = RawView(view.address, view.rank).array();
      device.add(Storage::of(array));
      if (array.storage) all.push_back({view, std::move(array)});
    }
    engine = &device.engine();
  }

  void check(const Recorder& recorder) const {
    boost::container::small_vector<Touch, 8> touches;
    for (const auto& [view, array] : all) touches.push_back({Storage::of(array), {}, 0, view.mode});
    recorder.check_fit({touches.data(), touches.size()});
    for (const Touch& touch : touches) recorder.check(*touch.storage, touch.mode);
  }

  Engine* engine;
  std::vector<LibraryArray> all;
};

class LibraryTask final : public FutureTask {
 public:
  LibraryTask(const Origin& origin, std::unique_ptr<HostCall> call, Engine& engine)
      : FutureTask(origin), call_(std::move(call)), engine_(engine) {}

  /// Keeps the array's layout, and lets go of its storage.
  void add(Recorder& recorder, const LibraryArray& argument) {
    const auto& [view, array] = argument;
    RawView(view.address, view.rank).owner() = {};
    HostAccess::Placed placed{layout_of(array)};
    if (array.shape.size() > 0) {
      const Touch touch = touch_of(array, 0, view.mode);
      recorder.move_to_device(*touch.storage, true);
      placed.claim = add_claim(*touch.storage->device, touch.region, view.mode);
      placed.element_bytes = touch.storage->type.size_bytes;
    }
    places_.emplace_back(view, placed);
  }

 private:
  void begin() override {
    Workers::libraries().post([self = keep(this)] {
      FailurePtr failure = self->acquire();
      if (!failure) failure = self->run();
      if (failure && !self->writes()) self->report(failure);
      self->call_ = nullptr;
      self->end(nullptr, failure);
    });
  }

  FailurePtr run() try {
    const bool has_streams = engine_.backend().traits().foreign_streams;
    if (!has_streams) {
      const FailurePtr fault = wait_for_devices();
      return fault ? fault : call(ForeignStream::none());
    }
    ForeignStream stream;
    engine_.with_lanes(origin(), [&](Lanes& lanes) {
      stream = engine_.outside().stream(engine_.backend());
      for (const Claim& claim : claims()) lanes.hold_stream(stream, claim.uses);
    });
    FailurePtr failure = call(stream);
    // Whatever it queued before it threw still uses the memory.
    engine_.with_lanes(origin(), [&](Lanes& lanes) {
      const Point point = lanes.mark_stream(stream);
      for (const Claim& claim : claims())
        (claim.mode == Mode::read ? claim.buffer->block()->reads : claim.buffer->block()->writes).add(point);
    });
    return failure;
  } catch (const Error&) {
    return report_failure(std::current_exception(), origin());
  }

  FailurePtr call(ForeignStream stream) try {
    for (const auto& [view, placed] : places_)
      RawView(view.address, view.rank).describe(placed.layout, reinterpret_cast<std::uintptr_t>(placed.address(*this)));
    const HostFunctionScope scope(ticket());
    const TracedSpan span(Activity::host_function, origin());
    running_stream = stream;
    engine_.backend().as_current([this] { call_->run(); });
    return nullptr;
  } catch (...) {
    return report_failure(std::current_exception(), origin());
  }

  std::unique_ptr<HostCall> call_;
  Engine& engine_;
  std::vector<std::pair<FoundView, HostAccess::Placed>> places_;
};

/// The call's own future ends when its work is queued. A graph's must wait for that work too.
std::shared_ptr<FutureState> post_and_await(std::unique_ptr<HostCall> call, CallSite site) {
  const Origin origin{"library_call", site};
  Engine& engine = *LibraryArrays(call->views, origin).engine;
  auto queued = post_library_call(std::move(call), site);
  Recorder recorder(engine, origin, {});
  auto ended = recorder.when_written([&](ReadyTask& task) { task.await(engine.outside().token()); });
  recorder.commit();
  return join({std::move(queued), std::move(ended)});
}

}  // namespace

ForeignStream library_stream() noexcept { return running_stream; }

std::shared_ptr<FutureState> post_library_call(std::unique_ptr<HostCall> call, CallSite site) {
  constexpr std::int64_t weight = 16;
  const Origin origin{"library_call", site};
  const LibraryArrays arrays(call->views, origin);
  arrays.engine->check_addresses(origin);
  if (auto recorded = record_call(call, origin, &post_and_await)) return recorded;
  Recorder recorder(*arrays.engine, origin);
  arrays.check(recorder);
  const auto task = std::make_shared<LibraryTask>(origin, std::move(call), *arrays.engine);
  for (const LibraryArray& array : arrays.all) task->add(recorder, array);
  task->add_claim(arrays.engine->outside().token(), {}, Mode::update);
  recorder.put_on_stream(*task);
  auto future = task->take_ticket(weight);
  recorder.post(task);
  task->unblock();
  recorder.commit();
  return future;
}

bool post_capturable(const PackedCall& call, CallSite site) {
  constexpr std::uint32_t work_bytes = sizeof(std::int64_t);
  const Origin origin{"library_call", site};
  const LibraryArrays arrays(call.views, origin);
  Backend& backend = arrays.engine->backend();
  if (call.bytes.size() > max_argument_bytes) refuse_argument_size(origin, call.bytes.size());
  if (!backend.traits().captures) return false;
  const auto define = [&] {
    const auto run = [run = call.run](ForeignStream stream, const std::byte* arguments) {
      const HostFunctionScope scope(HostFunctionScope::capturable);
      run(stream, arguments + work_bytes);
    };
    return Function{.name = origin.operation, .code = backend.wrap(run), .calls_library = true};
  };
  const Function& function = function_for(define, call.run, arrays.engine);

  boost::container::small_vector<std::byte, 256> bytes(work_bytes +
                                                       padded(static_cast<std::uint32_t>(call.bytes.size())));
  boost::container::small_vector<Touch, 8> touches;
  store(bytes.data(), std::int64_t{1});
  std::ranges::copy(call.bytes, &bytes[work_bytes]);
  for (const auto& [view, array] : arrays.all) {
    const auto offset =
        static_cast<std::uint32_t>(work_bytes + (static_cast<const std::byte*>(view.address) - call.bytes.data()));
    const bool empty = array.shape.size() == 0;
    std::memset(&bytes[offset], 0, RawView::address_offset);
    RawView(&bytes[offset], view.rank).describe(array, empty ? 0 : array.offset * Storage::of(array)->type.size_bytes);
    if (!empty) touches.push_back(touch_of(array, offset + RawView::address_offset, view.mode));
  }
  Recorder recorder(*arrays.engine, origin);
  arrays.check(recorder);
  recorder.kernel(function, {OpKind::native}, {bytes.data(), bytes.size()}, nullptr, {touches.data(), touches.size()},
                  Reach::outside);
  recorder.commit();
  return true;
}

}  // namespace rill::detail
