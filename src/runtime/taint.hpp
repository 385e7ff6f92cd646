#pragma once

// How failures spread through Ops. Marks are changed only for an Op that all earlier ones have left, so they always
// show the state at the front of the Work.

#include "runtime/work.hpp"

namespace rill::detail {

bool touches_marks(const Work& work);

void mark_outputs(const Work& work, const Op& op, const FailurePtr& failure);

/// Drops the leading Ops that read a marked region, marking what they write. Then takes out and returns those that
/// can run before the marks change again.
Work take_runnable(Work& work);

}  // namespace rill::detail
