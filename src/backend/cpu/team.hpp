#pragma once

#include <cstdint>
#include <functional>

namespace rill::detail {

int cpu_thread_count();

using WorkPart = std::function<void(std::int64_t begin, std::int64_t end)>;

/// Calls `part` for ranges that cover those from 0 to `work`, on the calling thread and on oneTBB's. Equal work is
/// divided alike each time, so a thread finds its elements in its own cache. No range is cut below `least_work`, unless
/// that is more than a thread's share. Rethrows an exception of `part`, once all calls have ended.
void run_on_team(std::int64_t work, std::int64_t least_work, const WorkPart& part);

}  // namespace rill::detail
