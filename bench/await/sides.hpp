// Waiters that each launch a tiny kernel on an array of their own, wait for it, and do so again.
#pragma once

#include <memory>
#include <string>

#include "gpu/select.hpp"
#include "program/program.hpp"

namespace bench::await {

/// Waiter k makes the calls on array k. They are all the same.
struct Waiters {
  Program program;
  int rounds;
};

enum class Style { fiber, coroutine, then };

std::unique_ptr<Side> make_rill_side(const Waiters& waiters, const std::string& device, Style style);

/// A fiber and a stream for each waiter, and boost::fibers::cuda::waitfor_all or rill::cuda::when_done.
std::unique_ptr<Side> make_boost_side(Gpu gpu, const Waiters& waiters);
std::unique_ptr<Side> make_when_done_side(Gpu gpu, const Waiters& waiters);
/// The thread blocks in cudaStreamSynchronize for one waiter after another.
std::unique_ptr<Side> make_blocking_side(Gpu gpu, const Waiters& waiters);

/// Runs `work(k)` for each waiter on a fiber of this thread. Throws Unavailable in a build without Boost.Fiber.
void on_fibers(unsigned count, const std::function<void(unsigned)>& work);

}  // namespace bench::await
