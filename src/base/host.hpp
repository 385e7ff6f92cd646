#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace rill::detail {

inline constexpr std::size_t block_alignment_bytes = 256;

std::uint64_t host_memory_bytes();

/// A process's part of a machine that it shares with others of its program.
struct Share {
  int place = 0;
  int processes = 1;
  int cpus = 1 << 30;
};

/// Only the first call counts.
void set_share(Share share);
Share share();

/// The CPUs that the process may use, by its affinity, its control group's quota and its share.
int usable_cpus();
/// Pageable memory, aligned as a block is. Null if there is no room.
std::shared_ptr<void> allocate_on_host(std::size_t size_bytes);

}  // namespace rill::detail
