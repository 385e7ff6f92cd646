#pragma once

#include "base/message.hpp"
#include "runtime/storage.hpp"

namespace rill::detail {

/// Reads an array of one small element from a device's own memory, sooner than a wait for its lane could.
/// Returns false, and does nothing, if the array or the device does not lend itself to that.
bool read_by_mailbox(const Handle& array, void* to, const Origin& origin);

}  // namespace rill::detail
