#pragma once

#include <string>
#include <vector>

#include "okl/translation.hpp"

namespace rill::test {

/// Runs the CUDA that a kernel `(int n, const int* in, int* out)` becomes, with no GPU: each of a block's threads runs
/// by itself up to the next barrier, in ascending or descending order, so a missing barrier gives a wrong result.
std::vector<int> run_in_thread_model(const detail::okl::Translation& translation, const std::string& kernel,
                                     const std::vector<int>& in, bool descending);

}  // namespace rill::test
