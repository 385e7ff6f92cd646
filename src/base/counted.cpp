#include <rill/detail/counted.hpp>

#include "base/fork.hpp"

namespace rill::detail {

void Counted::destroy() noexcept {
  // Destructors take locks that a thread of the parent may have held at the fork.
  if (!in_forked_child()) delete this;
}

}  // namespace rill::detail
