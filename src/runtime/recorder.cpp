#include "runtime/recorder.hpp"

#include <array>
#include <cstddef>

#include "base/settings.hpp"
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

void Recorder::transfer(OpKind kind, Window::Use to, Window::Use from, std::size_t element_bytes) {
  constexpr std::size_t heavy_bytes = 256 << 10;
  const std::size_t size_bytes =
      to.region->whole() ? to.buffer->size_bytes() : to.region->inner().extent * element_bytes;
  const Transfer arguments{size_bytes, to.region->offset * element_bytes, from.region->offset * element_bytes};
  engine_->window().append(nullptr, {kind, size_bytes >= heavy_bytes}, std::as_bytes(std::span(&arguments, 1)), nullptr,
                           origin_, std::array{to, from});
}

void Recorder::download(const Storage& from, const Region& region, Buffer& to) {
  const Region all;
  transfer(OpKind::download, {&to, &all, offsetof(Transfer, to), Mode::overwrite},
           {from.device.get(), &region, offsetof(Transfer, from), Mode::read}, from.type.size_bytes);
}

void Recorder::upload(Buffer& from, const Region& from_region, const Storage& to, const Region& region) {
  transfer(OpKind::upload, {to.device.get(), &region, offsetof(Transfer, to), Mode::overwrite},
           {&from, &from_region, offsetof(Transfer, from), Mode::read}, to.type.size_bytes);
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
