#include "runtime/work.hpp"

#include <atomic>
#include <numeric>

namespace rill::detail {

void Work::append(const Work& from, std::span<const std::uint32_t> ops) {
  static std::atomic<std::uint64_t> turns{0};
  const std::uint64_t id = ++turns;
  for (std::uint32_t slot = 0; slot < buffers.size(); ++slot) buffers[slot]->in_issue = {id, slot};
  for (const std::uint32_t at : ops) {
    const Op& op = from.batch.ops[at];
    batch.add_op(op.function, op.traits, {from.batch.arguments.data() + op.first_byte, op.size_bytes},
                 from.batch.domain_of(op), from.batch.origins[at]);
    for (const Access& access : from.batch.accesses_of(op)) {
      Buffer& buffer = from.buffer_of(access);
      batch.add_access(slot_for(buffer, buffer.in_issue, id), from.region_of(access), access.offset, access.mode);
    }
  }
  may_fuse = may_fuse && from.may_fuse;
}

void Work::append(const Work& from, std::size_t begin, std::size_t end) {
  std::vector<std::uint32_t> ops(end - begin);
  std::iota(ops.begin(), ops.end(), begin);
  append(from, ops);
}

}  // namespace rill::detail
