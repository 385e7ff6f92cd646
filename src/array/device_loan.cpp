// Lending an array to another library, where it is on its device.

#include <rill/detail/exchange.hpp>
#include <rill/foreign.hpp>
#include <thread>

#include "base/fork.hpp"
#include "runtime/loan_task.hpp"
#include "runtime/process.hpp"
#include "runtime/recorder.hpp"

namespace rill::detail {
namespace {

/// While it exists, conflicting calls throw, so it needs no claim once the consumer's stream is in its place.
class DeviceLoan {
 public:
  DeviceLoan(Storage& storage, Mode mode, ForeignStream consumer, const Origin& origin)
      : storage_(&storage), mode_(mode), consumer_(consumer), origin_(origin) {}
  DeviceLoan(const DeviceLoan&) = delete;
  DeviceLoan& operator=(const DeviceLoan&) = delete;

  /// It queues no Op, so a host function may end a loan too.
  ~DeviceLoan() {
    if (!lent_ || in_forked_child()) return;
    if (consumer_waits_) follow_consumer();
    if (pinned_) --storage_->device->pins;
    const std::lock_guard lock(storage_->engine.window().mutex());
    storage_->set_lent(mode_, false);
    if (mode_ != Mode::read) storage_->note_write();
  }

  /// Returns the address of the storage.
  std::byte* open(const Region& region) {
    Engine& engine = storage_->engine;
    const bool ordered = engine.needs_handshake(consumer_, origin_);
    const auto task = std::make_shared<LoanTask>(origin_);
    Recorder recorder(engine, origin_);
    recorder.check(*storage_, mode_);
    recorder.move_to_device(*storage_, true);
    task->add_claim(*storage_->device, region, mode_);
    recorder.post(task);
    task->unblock();
    storage_->set_lent(mode_, true);
    lent_ = true;
    recorder.commit();

    task->wait_for_turn(!engine.backend().traits().foreign_streams);
    const HostTask::Claim claim = task->claim(0);
    pinned_ = claim.pinned;
    if (pinned_) ++storage_->device->pins;
    task->end();
    task->check();
    if (ordered) engine.with_lanes(origin_, [&](Lanes& lanes) { lanes.hold_stream(consumer_, claim.uses); });
    consumer_waits_ = ordered;
    return claim.address;
  }

 private:
  /// Makes what is on the consumer's stream the block's last use, for this array and for the block's next owner.
  void follow_consumer() const noexcept {
    // No thread can name another's default stream, but the legacy stream waits for them all.
    const bool unnamed = consumer_ == ForeignStream::per_thread() && std::this_thread::get_id() != thread_;
    Buffer& buffer = *storage_->device;
    try {
      buffer.engine.with_lanes(origin_, [&](Lanes& lanes) {
        Points& uses = mode_ == Mode::read ? buffer.block()->reads : buffer.block()->writes;
        uses.add(lanes.mark_stream(unnamed ? ForeignStream() : consumer_));
      });
    } catch (...) {
      const FailurePtr failure = report_failure(std::current_exception(), origin_);
      if (mode_ != Mode::read) buffer.engine.with_issue_lock([&] { buffer.mark({}, failure); });
    }
  }

  Ref<Storage> storage_;
  Mode mode_;
  ForeignStream consumer_;
  Origin origin_;
  std::thread::id thread_ = std::this_thread::get_id();
  bool lent_ = false;
  bool pinned_ = false;
  bool consumer_waits_ = false;
};

}  // namespace

void* expose(const Handle& array, CallSite site) {
  const Origin origin{"address_of", site};
  check_may_queue(origin);
  if (array.shape.size() == 0) return nullptr;
  Storage& storage = *Storage::of(array);
  storage.engine.check_addresses(origin);
  if (storage.borrowed) fail<Error>(origin, "a borrowed array has no fixed place on its device; copy it to an Array");
  const Engine::Reserved address = storage.engine.reserve(*storage.device, false, origin);
  Recorder recorder(storage.engine, origin, {});
  if (!storage.foreign) {
    recorder.check(storage, Mode::update);
    recorder.move_to_device(storage, true);
    storage.foreign = true;
    ++storage.device->pins;
    storage.exposure = storage.engine.outside().expose(*storage.device);
  }
  recorder.commit();
  return address.get() + array.offset * storage.type.size_bytes;
}

LentElements lend_on_device(const Handle& array, Mode mode, ForeignStream consumer, const char* operation,
                            CallSite site) {
  const Origin origin{operation, site};
  check_may_wait(origin);
  if (array.shape.size() == 0) return {};
  Storage& storage = *Storage::of(array);
  storage.engine.check_addresses(origin);
  auto loan = std::make_shared<DeviceLoan>(storage, mode, consumer, origin);
  std::byte* address = loan->open(region_of(array));
  return {address + array.offset * storage.type.size_bytes, std::move(loan)};
}

}  // namespace rill::detail
