#pragma once

// Each distinct kernel costs a compile at run time, so tests share these where they can.

#include <cstdint>
#include <rill/kernel.hpp>

namespace rill::test {

RILL_MAP(add, (int& x, int y), { x += y; });
RILL_MAP(combine, (rill::Out<int> out, int x, const int& y), { out = 10 * x + y; });
RILL_MAP(multiply_add, (float& x, float y, float z), { x = x * y + z; });
RILL_KERNEL(add_indices, (std::int64_t i, rill::View<int> out, rill::View<const int> in, int gain),
            { out[i] = in[i] + gain * static_cast<int>(i); });
RILL_KERNEL(add_at, (std::int64_t i, rill::View<int> out, rill::View<const int> indices, int amount),
            { out[indices[i]] += amount; });

/// No device can compile it.
inline int host_only(int x) { return x; }
inline constexpr int line_of_refused = __LINE__ + 1;
RILL_MAP(refused, (int& x), { x = host_only(x); });

}  // namespace rill::test
