#pragma once

#include <limits>
#include <rill/error.hpp>

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"
#include "base/bytes.hpp"

namespace rill::detail::cuda {

/// Takes its argument bytes as one parameter. Its module stays loaded until the process ends.
struct Kernel final : Code {
  CUfunction function = nullptr;
  unsigned block_size = 0;
  std::int64_t work_per_block = 0;

  static const Kernel& of(const Command& command) { return *static_cast<const Kernel*>(command.code); }

  unsigned blocks_for(const std::byte* arguments) const {
    const std::int64_t blocks = divide_up(load<std::int64_t>(arguments), work_per_block);
    if (blocks > std::numeric_limits<int>::max()) throw DeviceError("the range needs more than 2^31 blocks; split it");
    return static_cast<unsigned>(blocks);
  }
};

}  // namespace rill::detail::cuda
