#include "runtime/recorder.hpp"

#include <array>
#include <cstddef>

#include "base/settings.hpp"
#include "compile/builtins.hpp"
#include "runtime/activity.hpp"
#include "runtime/process.hpp"

namespace rill::detail {

Recorder::Recorder(Engine& engine, const Origin& origin) : engine_(&engine), origin_(origin) {
  check_may_queue(origin);
  lock_ = std::unique_lock(engine.window().mutex());
}

void Recorder::refuse_lent() const {
  fail<Error>(origin_,
              "the array is lent, to the host by host_read() or host_write(), or to another library by to_dlpack(); "
              "end that scope or call the tensor's deleter first");
}

void Recorder::kernel(const Function& function, OpTraits traits, std::span<const std::byte> arguments,
                      const Domain* domain, std::span<const Touch> touches) {
  boost::container::small_vector<Window::Use, 16> uses;
  for (const Touch& touch : touches) {
    if (touch.storage->host) {
      const bool keep = std::ranges::any_of(touches, [&](const Touch& other) {
        return other.storage == touch.storage && (other.mode != Mode::overwrite || !other.region.whole());
      });
      move_to_device(*touch.storage, keep);
    }
    uses.push_back({touch.storage->device.get(), &touch.region, touch.offset, touch.mode});
  }
  engine_->window().append(&function, traits, arguments, domain, origin_, {uses.data(), uses.size()});
}

void Recorder::transfer(OpKind kind, Window::Use to, Window::Use from, ElementType type) {
  constexpr std::size_t tiny_bytes = 8 << 10;
  constexpr std::size_t heavy_bytes = 256 << 10;
  const std::size_t size_bytes =
      to.region->whole() ? to.buffer->size_bytes() : to.region->inner().extent * type.size_bytes;
  OpTraits traits{
      .kind = kind, .heavy = size_bytes >= heavy_bytes, .mirrors = to.region->whole() && from.region->whole()};
  if (size_bytes <= tiny_bytes && type.size_bytes <= 16 && engine_->backend().traits().reaches_host_memory) {
    // A kernel is quicker than a turn of the copy engine, and fuses with the one that makes or takes the elements.
    const Function& copy = copy_function(type);
    const Domain domain{static_cast<std::int64_t>(size_bytes / type.size_bytes)};
    const std::array<std::byte, 32> unused{};
    traits.kind = OpKind::map;
    to.offset = copy.parameters[0].offset;
    from.offset = copy.parameters[1].offset;
    return engine_->window().append(&copy, traits, {unused.data(), copy.size_bytes}, &domain, origin_,
                                    std::array{to, from});
  }
  const std::size_t element_bytes = type.size_bytes;
  const Transfer arguments{size_bytes, to.region->offset * element_bytes, from.region->offset * element_bytes};
  engine_->window().append(nullptr, traits, std::as_bytes(std::span(&arguments, 1)), nullptr, origin_,
                           std::array{to, from});
}

void Recorder::download(const Storage& from, const Region& region, Buffer& to) {
  const Region all;
  transfer(OpKind::download, {&to, &all, offsetof(Transfer, to), Mode::overwrite},
           {from.device.get(), &region, offsetof(Transfer, from), Mode::read}, from.type);
}

void Recorder::upload(Buffer& from, const Region& from_region, const Storage& to, const Region& region) {
  transfer(OpKind::upload, {to.device.get(), &region, offsetof(Transfer, to), Mode::overwrite},
           {&from, &from_region, offsetof(Transfer, from), Mode::read}, to.type);
}

void Recorder::move_to_device(Storage& storage, bool keep) {
  if (storage.host && keep) upload(*storage.host, {}, storage, {});
  storage.host = {};
}

void Recorder::move_to_host(Storage& storage, bool keep) {
  if (storage.host) return;
  storage.host = engine_->make_buffer(Space::host, storage.device->size_bytes());
  if (keep) download(storage, {}, *storage.host);
}

void Recorder::post(const std::shared_ptr<HostTask>& task) {
  task->block();
  engine_->window().post(task);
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
  if (sequential) settle();
}

}  // namespace rill::detail
