#pragma once

#include <cstdint>
#include <vector>

namespace rill::detail {

/// Chooses where windows end, so that a steady loop meets the same few whatever the timing.
///
/// The choice depends on the Ops around a cut, not on a count from the last one. Each Op is ranked by how rare it is:
/// how long ago its signature last came. A window ends before an Op that ranks with the highest of those in the half
/// window before `least_ops`. In a loop that is always the same place in the period, wherever the window began; a
/// period longer than a window is cut into the same pieces in each turn.
class LoopFinder {
 public:
  /// Graphs of this size amortise their launch, and still start the device soon.
  static constexpr std::uint32_t least_ops = 128;
  static constexpr std::uint32_t most_ops = 512;

  /// Takes the next Op, and says whether it should begin a new window. The window has `size` Ops so far.
  bool cuts_before(std::uint64_t signature, std::size_t size) noexcept;

 private:
  struct Sighting {
    std::uint32_t tag;
    std::uint32_t serial;
  };

  std::vector<Sighting> sightings_ = std::vector<Sighting>(1 << 14);
  std::uint32_t serial_ = 0;
  std::uint32_t longest_gap_ = 0;
  std::uint64_t threshold_ = 0;
};

}  // namespace rill::detail
