#pragma once

#include <unistd.h>

#include <cstdint>

namespace rill::detail {

inline std::uint64_t host_memory_bytes() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

}  // namespace rill::detail
