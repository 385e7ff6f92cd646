#include "runtime/recorder.hpp"

#include <array>
#include <cstddef>

#include "base/settings.hpp"
#include "compile/builtins.hpp"
#include "compile/define.hpp"
#include "runtime/process.hpp"
#include "runtime/recording.hpp"
#include "runtime/unpin_task.hpp"

namespace rill::detail {

namespace {

constexpr Region all_elements;

Window::Use order_only(Buffer& buffer, Mode mode) { return {&buffer, &all_elements, Access::no_pointer, mode}; }

}  // namespace

Recorder::Recorder(Engine& engine, const Origin& origin, const Scope& scope)
    : engine_(&engine), origin_(origin), stream_(scope.stream), recording_(scope.recording) {
  check_may_queue(origin);
  if (stream_ != nullptr && &stream_->engine != &engine) {
    if (scope.strict) {
      fail<DeviceError>(origin, "the stream '{}' is on {}, but the arrays are on {}", stream_->name,
                        stream_->engine.name(), engine.name());
    }
    stream_ = nullptr;
  }
  if (stream_ != nullptr && recording_ == nullptr) stream_->follow_foreign(origin);
  lock_ = std::unique_lock(engine.window().mutex());
}

void Recorder::refuse_lent() const {
  fail<Error>(origin_,
              "the array is lent, to the host by host_read() or host_write(), or to another library by lend() or "
              "to_dlpack(); end that scope or call the tensor's deleter first");
}

void Recorder::refuse_returned() const {
  fail<Error>(origin_, "the array's borrow has ended; keep the result of rill::borrow for as long as its slices");
}

void Recorder::refuse_unwritten() const { fail<CheckError>(origin_, "it reads an array that nothing has written"); }

void Recorder::check_fit(std::span<const Touch> touches) const {
  Pool& pool = engine_->pool(Space::device);
  std::uint64_t size_bytes = 0;
  for (const Touch& touch : touches) size_bytes += touch.storage->device->device_bytes();
  if (size_bytes <= pool.limit_bytes()) return;
  for (auto touch = touches.begin(); touch != touches.end(); ++touch) {
    if (std::ranges::find(touches.begin(), touch, touch->storage, &Touch::storage) != touch)
      size_bytes -= touch->storage->device->device_bytes();
  }
  if (size_bytes <= pool.limit_bytes()) return;
  fail<OutOfMemory>(origin_, "{}; this call needs its arrays whole, so use rill::for_each_tile",
                    pool.describe_refusal(size_bytes));
}

void Recorder::nothing(std::span<const Touch> touches) {
  const Function& function = function_for([] { return define_builtin("nothing", "(std::int64_t i) {}", 1, {}); });
  const std::int64_t count = 1;
  kernel(function, {OpKind::index}, std::as_bytes(std::span(&count, 1)), nullptr, touches);
}

void Recorder::kernel(const Function& function, OpTraits traits, std::span<const std::byte> arguments,
                      const Domain* domain, std::span<const Touch> touches, Reach reach) {
  if (traits.kind != OpKind::map) check_fit(touches);
  if (recording_ != nullptr) {
    return recording_->add_kernel({engine_, origin_, Ref(stream_)}, function, traits, arguments, domain, touches,
                                  reach);
  }
  Uses uses;
  for (const Touch& touch : touches) {
    if (touch.storage->host) {
      const bool keep = std::ranges::any_of(touches, [&](const Touch& other) {
        return other.storage == touch.storage && (other.mode != Mode::overwrite || !other.region.whole());
      });
      move_to_device(*touch.storage, keep);
    }
    uses.push_back({touch.storage->device.get(), &touch.region, touch.offset, touch.mode});
  }
  if (reach == Reach::nothing) return append(&function, traits, arguments, domain, uses);
  uses.push_back(order_only(engine_->outside().token(), Mode::update));
  const auto exposed = reach == Reach::everything ? engine_->outside().exposed() : std::vector<Ref<Buffer>>();
  for (const Ref<Buffer>& buffer : exposed) uses.push_back(order_only(*buffer, Mode::update));
  append(&function, traits, arguments, domain, uses);
}

void Recorder::append(const Function* function, OpTraits traits, std::span<const std::byte> arguments,
                      const Domain* domain, Uses& uses) {
  if (stream_ != nullptr) {
    traits.lane = stream_->lane;
    uses.push_back(order_only(stream_->token(), Mode::update));
    for (const Ref<Buffer>& token : stream_->awaited) uses.push_back(order_only(*token, Mode::read));
  }
  engine_->window().append(function, traits, arguments, domain, origin_, {uses.data(), uses.size()});
  if (stream_ != nullptr) stream_->awaited.clear();
}

void Recorder::await(const Tokens& tokens) {
  constexpr std::size_t most_awaited = 16;
  Tokens& awaited = stream_->awaited;
  for (const Ref<Buffer>& token : tokens) {
    if (!std::ranges::contains(awaited, token.get(), &Ref<Buffer>::get)) awaited.push_back(token);
  }
  if (awaited.size() <= most_awaited) return;
  // A stream that only waits would gather tokens for ever. An empty kernel stands for them all.
  nothing({});
}

void Recorder::put_on_stream(HostTask& task) {
  if (stream_ == nullptr) return;
  await({});
  task.add_claim(stream_->token(), {}, Mode::update);
  for (const Ref<Buffer>& token : stream_->awaited) task.add_claim(*token, {}, Mode::read);
}

void Recorder::transfer(OpKind kind, Window::Use to, Window::Use from, const Storage& storage) {
  const ElementType type = storage.type;
  constexpr std::size_t tiny_bytes = 8 << 10;
  constexpr std::size_t heavy_bytes = 256 << 10;
  const std::size_t size_bytes =
      to.region->whole() ? to.buffer->size_bytes() : to.region->inner().extent * type.size_bytes;
  OpTraits traits{.kind = kind,
                  .heavy = size_bytes >= heavy_bytes,
                  .mirrors = (kind == OpKind::upload ? from : to).buffer == storage.host.get()};
  if (size_bytes <= tiny_bytes && type.size_bytes <= 16 && engine_->backend().traits().reaches_host_memory) {
    // A kernel is quicker than a turn of the copy engine, and fuses with the one that makes or takes the elements.
    const Function& copy = copy_function(type);
    const Domain domain{static_cast<std::int64_t>(size_bytes / type.size_bytes)};
    const std::array<std::byte, 32> unused{};
    traits.kind = OpKind::map;
    to.offset = copy.parameters[0].offset;
    from.offset = copy.parameters[1].offset;
    Uses uses{to, from};
    return append(&copy, traits, {unused.data(), copy.size_bytes}, &domain, uses);
  }
  const std::size_t element_bytes = type.size_bytes;
  const Transfer arguments{size_bytes, to.region->offset * element_bytes, from.region->offset * element_bytes};
  Uses uses{to, from};
  append(nullptr, traits, std::as_bytes(std::span(&arguments, 1)), nullptr, uses);
}

void Recorder::download(const Storage& from, const Region& region, Buffer& to) {
  transfer(OpKind::download, {&to, &all_elements, offsetof(Transfer, to), Mode::overwrite},
           {from.device.get(), &region, offsetof(Transfer, from), Mode::read}, from);
}

void Recorder::upload(Buffer& from, const Region& from_region, const Storage& to, const Region& region) {
  transfer(OpKind::upload, {to.device.get(), &region, offsetof(Transfer, to), Mode::overwrite},
           {&from, &from_region, offsetof(Transfer, from), Mode::read}, to);
}

void Recorder::move_to_device(Storage& storage, bool keep) {
  if (storage.host && keep && storage.lives_on_host()) {
    const auto task = std::make_shared<UnpinTask>(origin_, *storage.host, *storage.device);
    post(task);
    task->unblock();
  } else if (storage.host && keep) {
    upload(*storage.host, {}, storage, {});
  }
  storage.host = {};
}

void Recorder::move_to_host(Storage& storage, bool keep) {
  if (storage.host) return;
  storage.host = engine_->make_buffer(Space::host, storage.size, storage.type.size_bytes);
  if (keep) download(storage, {}, *storage.host);
}

void Recorder::post(const std::shared_ptr<HostTask>& task) {
  task->block();
  engine_->window().post(task);
}

void Recorder::post_behind(const std::shared_ptr<HostTask>& task) {
  task->block();
  engine_->window().post_behind(task);
}

std::shared_ptr<FutureState> Recorder::when_written(Buffer& buffer, const Region& region) {
  auto future = std::make_shared<FutureState>(ticket_clock());
  engine_->window().post_behind({future, Ref(&buffer), region, origin_});
  return future;
}

void Recorder::unlock() {
  if (!lock_) return;
  due_ = engine_->window().has_closed() || engine_->has_debts();
  lock_.unlock();
}

void Recorder::commit() {
  static const bool sequential = settings().sequential;
  unlock();
  if (due_) engine_->issue_and_throttle();
  if (recording_ != nullptr) return;
  if (stream_ != nullptr) stream_->lead_foreign(origin_);
  if (sequential) settle();
}

}  // namespace rill::detail
