#pragma once

namespace rill::detail {

/// From this call on, a forked child knows that it is one. It has none of Rill's threads, and no usable driver.
void watch_for_forks();

bool in_forked_child() noexcept;

/// Throws Error in a forked child.
void refuse_in_forked_child();

}  // namespace rill::detail
