// On a device with nothing queued there is nothing for a copy to be fused with or to overlap, and the driver's own way
// is the quickest for a few bytes.
#pragma once

#include "runtime/storage.hpp"

namespace rill::detail {

/// Whether the array is contiguous and in its device's own memory, and nothing is queued or running on that device.
bool is_at_rest(const Handle& array);

/// For an array that is not empty. Each does nothing, and returns false, unless that holds and the array is small.
bool write_if_at_rest(const Handle& array, const void* from, const Origin& origin);
bool read_if_at_rest(const Handle& array, void* to, const Origin& origin);

}  // namespace rill::detail
