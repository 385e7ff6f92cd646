#pragma once

#include <cstdint>

namespace rill::detail {

/// What a device's kernels are written for.
enum class Dialect : std::uint8_t { host, cuda, opencl };

}  // namespace rill::detail
