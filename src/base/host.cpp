#include "base/host.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <fstream>

#include "base/bytes.hpp"

namespace rill::detail {

std::uint64_t host_memory_bytes() {
  static const std::uint64_t size_bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return size_bytes;
}

namespace {

std::atomic<const Share*> given_share{nullptr};

}  // namespace

void set_share(Share share) {
  static const Share first = share;
  given_share = &first;
}

Share share() { return given_share != nullptr ? *given_share : Share(); }

int usable_cpus() {
  static const auto [allowed, paid] = [] {
    cpu_set_t set;
    const std::int64_t cpus =
        sched_getaffinity(0, sizeof(set), &set) == 0 ? CPU_COUNT(&set) : sysconf(_SC_NPROCESSORS_ONLN);
    std::int64_t quota = 0;
    std::int64_t period = 0;
    const bool has_quota = std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0;
    return std::pair<int, int>(cpus, has_quota ? divide_up(quota, period) : 1 << 30);
  }();
  return std::max(std::min({allowed, share().cpus, paid / share().processes}), 1);
}

std::shared_ptr<void> allocate_on_host(std::size_t size_bytes) {
  constexpr std::size_t huge_page_bytes = 2 << 20;
  const bool huge = size_bytes >= 2 * huge_page_bytes;
  // Arrays that start alike in huge pages make a processor take a load from one for that of a store to another, which
  // can halve a stencil's speed. The step is odd, and more than a small page.
  constexpr std::size_t step_bytes = 53 * block_alignment_bytes;
  static std::atomic<std::size_t> turn{0};
  const std::size_t lead_bytes = huge ? turn++ % 16 * step_bytes : 0;
  void* address = nullptr;
  if (size_bytes + lead_bytes < size_bytes ||
      posix_memalign(&address, huge ? huge_page_bytes : block_alignment_bytes, size_bytes + lead_bytes) != 0)
    return nullptr;
  if (huge) madvise(address, size_bytes + lead_bytes, MADV_HUGEPAGE);
  return {std::shared_ptr<void>(address, std::free), static_cast<std::byte*>(address) + lead_bytes};
}

}  // namespace rill::detail
