#pragma once

#include <limits>
#include <map>

#include "base/interval_index.hpp"
#include "base/region.hpp"

namespace rill::detail {

/// Entries by their `region()`, so that a search costs little more than what it finds. Rows are told apart by where
/// they lie in the storage. Columns all lie across each other, so those are kept by their place within a row.
template <class Entry>
class RegionIndex {
 public:
  std::size_t size() const noexcept { return size_; }

  void add(Entry entry) {
    const Region& region = entry.region();
    const auto [rows, pitch] = region.axes[0];
    const bool is_column =
        !region.contiguous() && region.offset < rows * pitch && place_of(region, pitch).last < std::uint64_t(pitch);
    const std::int64_t key = is_column ? pitch : no_pitch;
    const Interval place = place_of(region, key);
    by_pitch_[key].add(place, std::move(entry));
    ++size_;
  }

  /// Calls `visit` with each entry that may overlap the region, and some that are near.
  template <class Visit>
  void for_each_near(const Region& region, const Visit& visit) const {
    for (const auto& [pitch, index] : by_pitch_) index.for_each_near(place_of(region, pitch), visit);
  }

  template <class Predicate>
  void erase_near_if(const Region& region, Predicate predicate) {
    for (auto at = by_pitch_.begin(); at != by_pitch_.end();) {
      auto& [pitch, index] = *at;
      size_ -= index.size();
      index.erase_near_if(place_of(region, pitch), predicate);
      size_ += index.size();
      at = index.size() == 0 ? by_pitch_.erase(at) : std::next(at);
    }
  }

 private:
  using Interval = IntervalIndex<Entry>::Interval;
  static constexpr std::int64_t no_pitch = std::numeric_limits<std::int64_t>::max();

  /// The offsets of its elements, modulo the pitch, lie in this.
  static Interval place_of(const Region& region, std::int64_t pitch) {
    const auto [rows, stride] = region.axes[0];
    const std::int64_t first = region.offset % pitch;
    const std::int64_t last = first + span_of(region) - (stride == pitch ? (rows - 1) * stride : 0);
    if (region.whole() || last >= pitch) return {0, ~std::uint64_t{0}};
    return {static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(last)};
  }

  std::map<std::int64_t, IntervalIndex<Entry>> by_pitch_;
  std::size_t size_ = 0;
};

}  // namespace rill::detail
