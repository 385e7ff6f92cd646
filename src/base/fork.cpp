#include "base/fork.hpp"

#include <pthread.h>

#include <rill/error.hpp>

namespace rill::detail {
namespace {

bool forked = false;  // Written only while the child has a single thread.

}  // namespace

void watch_for_forks() {
  [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, [] { forked = true; });
}

bool in_forked_child() noexcept { return forked; }

void refuse_in_forked_child() {
  if (forked) {
    throw Error("Rill cannot be used in a child that was forked after its first use; fork earlier, or call exec");
  }
}

}  // namespace rill::detail
