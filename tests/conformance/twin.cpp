#include "conformance/twin.hpp"

#include <rill/kernel.hpp>

namespace rill::test {
namespace {

RILL_SHARED(inline int twin_value() { return 100; });
RILL_MAP(twin, (int& x), { x += twin_value(); });

}  // namespace

void call_other_twin(const Slice<int>& array) { twin(array); }

}  // namespace rill::test
