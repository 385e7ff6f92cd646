#pragma once

#include <bit>
#include <cstdint>
#include <map>

namespace rill::detail {

/// Values by the interval that each has, so that a search costs little more than what it finds. Intervals of like
/// length are kept together, by their start.
template <class T>
class IntervalIndex {
 public:
  struct Interval {
    std::uint64_t first;
    std::uint64_t last;
  };
  using Map = std::multimap<std::pair<int, std::uint64_t>, T>;
  using Place = Map::iterator;

  Place add(Interval interval, T value) {
    return values_.emplace(std::pair(std::bit_width(interval.last - interval.first), interval.first), std::move(value));
  }
  void erase(Place place) { values_.erase(place); }
  std::size_t size() const noexcept { return values_.size(); }

  /// Calls `visit` with each value whose interval meets this one, and some that are near.
  template <class Visit>
  void for_each_near(Interval interval, Visit visit) const {
    walk(values_, interval, [&](auto at) { return visit(at->second), std::next(at); });
  }

  template <class Predicate>
  void erase_near_if(Interval interval, Predicate predicate) {
    walk(values_, interval, [&](auto at) { return predicate(at->second) ? values_.erase(at) : std::next(at); });
  }

 private:
  template <class Values, class Step>
  static void walk(Values& values, Interval interval, Step step) {
    for (auto at = values.begin(); at != values.end();) {
      const int width = at->first.first;
      const std::uint64_t longest = width == 0 ? 0 : ~std::uint64_t{0} >> (64 - width);
      at = values.lower_bound({width, interval.first - std::min(interval.first, longest)});
      while (at != values.end() && at->first <= std::pair(width, interval.last)) at = step(at);
      at = values.lower_bound({width + 1, 0});
    }
  }

  Map values_;
};

}  // namespace rill::detail
