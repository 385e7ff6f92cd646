#pragma once

#include <rill/slice.hpp>

namespace rill::test {

/// Adds 100, with a kernel whose name and text are those of one in shared_code_test.cpp.
void call_other_twin(const Slice<int>& array);

}  // namespace rill::test
