#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace rill::detail {

inline constexpr std::size_t block_alignment_bytes = 256;

std::uint64_t host_memory_bytes();
/// The CPUs that the process may use, by its affinity and its control group's quota.
int usable_cpus();
/// Pageable memory, aligned as a block is. Null if there is no room.
std::shared_ptr<void> allocate_on_host(std::size_t size_bytes);

}  // namespace rill::detail
