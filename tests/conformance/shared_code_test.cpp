#include "conformance/common.hpp"
#include "conformance/twin.hpp"

#define RILL_TEST_BONUS 300

namespace rill::test {
namespace units {
RILL_SHARED(constexpr int scale = 10);
namespace metric {
RILL_SHARED(template <class T> T scaled(T x) { return x * scale; });
}  // namespace metric
}  // namespace units

namespace {

RILL_SHARED(inline int twin_value() { return 1; });
RILL_MAP(twin, (int& x), { x += twin_value(); });

RILL_SHARED(constexpr int scale = 2; enum class Sign{plus, minus});
RILL_MAP(use_shared, (int& x, Sign sign), {
  x = units::metric::scaled(x) + scale + RILL_TEST_BONUS;
  if (sign == Sign::minus) x = -x;
});

RILL_DEVICE_SUITE(SharedCode);

TEST_P(SharedCode, KeepsItsNamespacesAndServesTheHostToo) {
  auto a = counting({2}, device());
  use_shared(a, Sign::minus);
  EXPECT_TRUE(holds(a, {-302, -312}));
  EXPECT_EQ(units::metric::scaled(scale), 20);
}

TEST_P(SharedCode, BelongsToItsOwnTranslationUnit) {
  auto a = zeros<int>({1}, device());
  twin(a);
  call_other_twin(a);
  twin(a);
  EXPECT_EQ(a.item(), 102);
}

}  // namespace
}  // namespace rill::test
