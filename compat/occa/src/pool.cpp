// Rill pools all memory itself, so a pool only keeps OCCA's accounts.

#include <rill/foreign.hpp>

#include "state.hpp"

namespace occa::detail {

struct PoolState {
  PoolState(std::shared_ptr<DeviceState> owner, json props) : device(std::move(owner)), properties(std::move(props)) {}
  PoolState(const PoolState&) = delete;
  PoolState& operator=(const PoolState&) = delete;
  ~PoolState() { set_size(0); }

  void set_size(udim_t next_bytes) { device->count(static_cast<dim_t>(next_bytes - size_bytes.exchange(next_bytes))); }
  udim_t rounded(udim_t bytes) const { return (bytes + alignment_bytes - 1) / alignment_bytes * alignment_bytes; }

  const std::shared_ptr<DeviceState> device;
  const json properties;
  udim_t alignment_bytes = 128;
  bool freed = false;
  // Any thread may drop a reservation.
  std::atomic<udim_t> size_bytes{0};
  std::atomic<udim_t> reserved_bytes{0};
  std::atomic<udim_t> reservations{0};
};

PoolCore DeviceCore::make_pool(const json& props) const {
  return PoolCore(std::make_shared<PoolState>(state_, memoryProperties(props)));
}

bool PoolCore::isInitialized() const { return state_ && !state_->freed; }

void PoolCore::free() {
  if (isInitialized()) {
    state_->set_size(0);
    state_->freed = true;
  }
  state_.reset();
}

DeviceCore PoolCore::owner() const { return DeviceCore(isInitialized() ? state_->device : nullptr); }
const std::string& PoolCore::mode() const { return owner().mode(); }
const json& PoolCore::properties() const { return live(*this, "memory pool").properties; }
udim_t PoolCore::size() const { return isInitialized() ? state_->size_bytes.load() : 0; }
udim_t PoolCore::reserved() const { return isInitialized() ? state_->reserved_bytes.load() : 0; }
udim_t PoolCore::numReservations() const { return isInitialized() ? state_->reservations.load() : 0; }
udim_t PoolCore::alignment() const { return isInitialized() ? state_->alignment_bytes : 0; }

void PoolCore::setAlignment(udim_t size_bytes) {
  if (size_bytes == 0 || size_bytes > 1 << 30) fail("setAlignment: ", size_bytes, " bytes is not from 1 to 2^30");
  live(*this, "memory pool").alignment_bytes = size_bytes;
}

void PoolCore::resize(udim_t size_bytes) {
  PoolState& pool = live(*this, "memory pool");
  if (size_bytes < reserved()) fail("resize: the pool has ", reserved(), " bytes reserved, more than ", size_bytes);
  pool.set_size(pool.rounded(size_bytes));
}

MemoryCore PoolCore::take(dim_t entries, const dtype_t& type) {
  constexpr udim_t rill_alignment_bytes = 256;
  PoolState& pool = live(*this, "memory pool");
  const dim_t size_bytes = allocation_bytes(entries, type);
  if (size_bytes == 0) return {};
  const udim_t counted_bytes = pool.rounded(size_bytes);
  const bool has_addresses = pool.device->mode != "OpenCL" || pool.properties.get("host", false);
  const udim_t slack_bytes =
      has_addresses && rill_alignment_bytes % pool.alignment_bytes != 0 ? pool.alignment_bytes : 0;
  Place place{new_allocation(pool.device, static_cast<dim_t>(counted_bytes + slack_bytes), pool.properties)};
  if (slack_bytes > 0) {
    const Allocation& whole = *place.allocation;
    const auto first = reinterpret_cast<udim_t>(
        whole.host != nullptr ? whole.host : guarded([&] { return rill::address_of(*whole.bytes); }));
    place.offset_bytes = static_cast<dim_t>(pool.rounded(first) - first);
  }
  ++pool.reservations;
  pool.reserved_bytes += counted_bytes;
  pool.set_size(std::max<udim_t>(pool.size_bytes, pool.reserved_bytes));
  place.allocation->account = on_release([owner = state_, counted_bytes] {
    --owner->reservations;
    owner->reserved_bytes -= counted_bytes;
  });
  return MemoryCore(std::make_shared<View>(std::move(place), size_bytes, type));
}

}  // namespace occa::detail
