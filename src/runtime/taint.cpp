#include "runtime/taint.hpp"

#include <algorithm>

namespace rill::detail {
namespace {

FailurePtr failure_read_by(const Work& work, const Op& op) {
  for (const Access& access : work.batch.accesses_of(op)) {
    if (!access.reads()) continue;
    if (FailurePtr failure = work.buffer_of(access).failure_in(work.region_of(access))) return failure;
  }
  return nullptr;
}

/// Returns whether the Op still has to run.
bool apply_marks(const Work& work, const Op& op) {
  const auto accesses = work.batch.accesses_of(op);
  if (op.traits.mirrors) {
    const Buffer& from = work.buffer_of(accesses[1]);
    work.buffer_of(accesses[0]).copy_marks_from(from);
    return from.has_elements();
  }
  if (const FailurePtr failure = failure_read_by(work, op)) {
    mark_outputs(work, op, failure);
    return false;
  }
  for (const Access& access : accesses) {
    if (access.mode == Mode::overwrite) work.buffer_of(access).clear_marks_within(work.region_of(access));
  }
  return true;
}

bool changes_marks(const Work& work, const Op& op) {
  return failure_read_by(work, op) || std::ranges::any_of(work.batch.accesses_of(op), [&](const Access& access) {
           return access.mode == Mode::overwrite && work.buffer_of(access).has_mark_within(work.region_of(access));
         });
}

}  // namespace

bool touches_marks(const Work& work) {
  return std::ranges::any_of(work.buffers, [](const Ref<Buffer>& buffer) { return buffer->marked(); });
}

void mark_outputs(const Work& work, const Op& op, const FailurePtr& failure) {
  for (const Access& access : work.batch.accesses_of(op)) {
    if (!access.writes()) continue;
    Buffer& written = work.buffer_of(access);
    written.mark(work.region_of(access), failure);
    // Its stream still has to follow the events that this Op was to wait for.
    for (const Access& other : work.batch.accesses_of(op)) {
      const Buffer& read = work.buffer_of(other);
      if (written.is_token() && read.is_token() && !other.writes()) written.block()->writes.add(read.block()->writes);
    }
  }
}

Work take_runnable(Work& work) {
  const std::vector<Op>& ops = work.batch.ops;
  std::size_t begin = 0;
  while (begin < ops.size() && !apply_marks(work, ops[begin])) ++begin;
  std::size_t end = std::min(begin + 1, ops.size());
  while (end < ops.size() && !changes_marks(work, ops[end])) ++end;
  Work head;
  Work tail;
  head.append(work, begin, end);
  tail.append(work, end, ops.size());
  work = std::move(tail);
  return head;
}

}  // namespace rill::detail
