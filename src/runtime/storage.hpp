#pragma once

#include <rill/detail/handle.hpp>

#include "runtime/engine.hpp"

namespace rill::detail {

struct IndexCheck;
struct Shadow;

/// The elements of an array and its slices. They are in the device's buffer, except while there is a host buffer.
class Storage final : public Counted {
 public:
  Storage(Engine& owner, ElementType element, std::int64_t elements, Space space = Space::device)
      : engine(owner),
        type(element),
        size(elements),
        is_pinned(space == Space::host),
        device(owner.make_buffer(space, elements, element.size_bytes)) {}

  static Storage* of(const Handle& array) noexcept { return static_cast<Storage*>(array.storage.get()); }

  /// Whether the host uses the elements in place, though the device has its own memory.
  bool lives_on_host() const noexcept {
    return borrowed || device->device_bytes() > engine.pool(Space::device).room_bytes();
  }

  /// Call it with the window's mutex held.
  bool is_unwritten() const noexcept { return starts_unwritten && writes == 0 && !foreign; }

  /// Where the elements are now. Call it with the window's mutex held.
  Buffer& buffer() const noexcept { return host ? *host : *device; }

  /// Opens or ends a loan. Call with the window's mutex held.
  void set_lent(Mode mode, bool lent) noexcept {
    if (mode == Mode::read) {
      host_readers += lent ? 1 : -1;
    } else {
      host_writer = lent;
    }
  }

  /// Call it for whatever writes the elements, with the window's mutex held.
  void note_write() const noexcept {
    ++writes;
    if (index_check) index_check.reset();
  }

  Engine& engine;
  const ElementType type;
  const std::int64_t size;
  /// Its device's kernels and the host both use it in place. Only for Rill's own arrays.
  const bool is_pinned;
  const Ref<Buffer> device;
  /// The device's buffer has the program's memory for its home. Set before the storage is shared.
  bool borrowed = false;
  /// Only with RILL_MODE=check. Set before the storage is shared.
  bool starts_unwritten = false;
  /// Of foreign or borrowed memory. Dropping it gives that back, after the Ops on it.
  std::shared_ptr<void> lease;

  // Guarded by the window's mutex.
  Ref<Buffer> host;
  /// Others have the memory's address, so it stays on the device, and may be written unseen.
  bool foreign = false;
  std::shared_ptr<void> exposure;  ///< Set with `foreign`.
  int host_readers = 0;            ///< Loans that are open, to the host or to another library.
  bool host_writer = false;
  bool returned = false;  ///< Its borrow has ended.
  /// Says that some of the elements are indices below an extent. Whatever writes the elements drops it.
  mutable std::shared_ptr<const IndexCheck> index_check;
  mutable std::uint64_t writes = 0;
  std::shared_ptr<Shadow> shadow;  ///< Only with RILL_MODE=check.
};

/// The elements of an array that is not empty, whatever its part.
inline Region region_of(const Handle& array) {
  return array.whole ? Region{} : region_of(array, array.shape, Storage::of(array)->size);
}

/// The same, with its part.
inline Region part_region_of(const Handle& array) {
  return array.whole ? Region{} : region_of(array, array.shape, Storage::of(array)->size, array.part);
}

/// An array's place in its storage, without the storage.
inline Handle layout_of(const Handle& array) {
  return {.offset = array.offset, .shape = array.shape, .strides = array.strides};
}

}  // namespace rill::detail
