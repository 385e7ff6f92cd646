#include <sys/mman.h>

#include <cstdlib>

#include "backend/cpu/host.hpp"
#include "base/bytes.hpp"

namespace rill::detail {

std::shared_ptr<void> allocate_on_host(std::size_t size_bytes) {
  constexpr std::size_t huge_page_bytes = 2 << 20;
  const bool huge = size_bytes >= 2 * huge_page_bytes;
  void* address = nullptr;
  if (posix_memalign(&address, huge ? huge_page_bytes : block_alignment_bytes, size_bytes) != 0) return nullptr;
  if (huge) madvise(address, size_bytes, MADV_HUGEPAGE);
  return {address, std::free};
}

void transfer_on_host(const std::byte* arguments) {
  const auto transfer = load<Transfer>(arguments);
  std::memcpy(reinterpret_cast<void*>(transfer.to), reinterpret_cast<const void*>(transfer.from), transfer.size_bytes);
}

}  // namespace rill::detail
