#include "base/host.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "base/bytes.hpp"

namespace rill::detail {

std::uint64_t host_memory_bytes() {
  static const std::uint64_t size_bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return size_bytes;
}

int usable_cpus() {
  static const int count = [] {
    cpu_set_t allowed;
    std::int64_t cpus =
        sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    std::int64_t quota = 0;
    std::int64_t period = 0;
    if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0)
      cpus = std::min(cpus, divide_up(quota, period));
    return static_cast<int>(std::max<std::int64_t>(cpus, 1));
  }();
  return count;
}

std::shared_ptr<void> allocate_on_host(std::size_t size_bytes) {
  constexpr std::size_t huge_page_bytes = 2 << 20;
  const bool huge = size_bytes >= 2 * huge_page_bytes;
  void* address = nullptr;
  if (posix_memalign(&address, huge ? huge_page_bytes : block_alignment_bytes, size_bytes) != 0) return nullptr;
  if (huge) madvise(address, size_bytes, MADV_HUGEPAGE);
  return {address, std::free};
}

}  // namespace rill::detail
