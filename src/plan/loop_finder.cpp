#include "plan/loop_finder.hpp"

#include <algorithm>

namespace rill::detail {

bool LoopFinder::cuts_before(std::uint64_t signature, std::size_t size) noexcept {
  const auto tag = static_cast<std::uint32_t>(signature >> 32);
  Sighting& last = sightings_[signature & (sightings_.size() - 1)];
  ++serial_;
  const std::uint32_t gap = last.tag == tag ? serial_ - last.serial : 0;
  last = {tag, serial_};
  const std::uint64_t rank = std::uint64_t{gap} << 32 | tag;

  // The one odd Op of a long, even period is the only landmark that it has.
  const bool landmark = gap > least_ops && longest_gap_ <= least_ops && size >= least_ops / 8;
  const bool cut = landmark || size >= most_ops || (size >= least_ops && rank >= threshold_);
  if (cut) size = 0;
  if (size == 0) {
    longest_gap_ = 0;
    threshold_ = 0;
  }
  longest_gap_ = std::max(longest_gap_, gap);
  if (size >= least_ops / 2 && size < least_ops) threshold_ = std::max(threshold_, rank);
  return cut;
}

}  // namespace rill::detail
