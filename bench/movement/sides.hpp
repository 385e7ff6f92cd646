#pragma once

#include <memory>
#include <string>

#include "gpu/select.hpp"
#include "program/program.hpp"

namespace bench::movement {

/// Some of the words, the last among them.
Words sample_of(const Word* words, std::size_t count);

/// Copies between an existing std::vector and the device, each waited for.
struct Copies {
  const Words& words;
  bool up;
  int repeats;
};

std::unique_ptr<Side> make_rill_side(const Copies& copies, const std::string& device);
std::unique_ptr<Side> make_memcpy_side(Gpu gpu, const Copies& copies, bool pinned);

/// c = a + b, from host memory to host memory.
struct Addition {
  const Words& a;
  const Words& b;
  bool pinned;
};

/// `limit_bytes` is 0 for the device's own limit.
std::unique_ptr<Side> make_rill_side(const Addition& addition, const std::string& device,
                                     std::uint64_t limit_bytes = 0);
/// Chunks on two streams in turn.
std::unique_ptr<Side> make_streams_side(Gpu gpu, const Addition& addition);

}  // namespace bench::movement
