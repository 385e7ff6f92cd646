#include "base/region.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>

namespace rill::detail {
namespace {

/// Decides whether a sum of strides, each taken a bounded number of times, can reach a target. With the largest
/// stride first, slices of one array leave one or two choices at each level.
class StrideSum {
 public:
  void add(const Region& region) {
    for (int axis = 0; axis < region.rank; ++axis) {
      const auto [extent, stride] = region.axes[axis];
      if (stride == 0) continue;
      int at = 0;
      while (at < size_ && terms_[at].stride > stride) ++at;
      if (at == size_ || terms_[at].stride != stride) {
        for (int later = size_++; later > at; --later) terms_[later] = terms_[later - 1];
        terms_[at] = {stride, 0};
      }
      terms_[at].most += extent - 1;
    }
  }

  bool may_reach(std::int64_t target) {
    for (int at = size_ - 1; at >= 0; --at) {
      terms_[at].reach = terms_[at + 1].reach + terms_[at].stride * terms_[at].most;
      terms_[at].divisor = std::gcd(terms_[at + 1].divisor, terms_[at].stride);
    }
    return search(0, target);
  }

 private:
  struct Term {
    std::int64_t stride;
    std::int64_t most;
    std::int64_t reach = 0;    ///< The largest sum of this term and the later ones.
    std::int64_t divisor = 0;  ///< Divides every such sum.
  };

  bool search(int at, std::int64_t target) {
    if (at == size_) return target == 0;
    const Term& term = terms_[at];
    if (--budget_ < 0) return true;
    if (target % term.divisor != 0) return false;
    const std::int64_t shortfall = std::max<std::int64_t>(target - terms_[at + 1].reach, 0);
    const std::int64_t last = std::min(term.most, target / term.stride);
    for (std::int64_t times = (shortfall + term.stride - 1) / term.stride; times <= last; ++times) {
      if (search(at + 1, target - times * term.stride)) return true;
    }
    return false;
  }

  std::array<Term, 2 * max_rank + 1> terms_{};
  int size_ = 0;
  int budget_ = 1 << 14;
};

/// The axes of `outer` are in order of falling stride.
bool box_contains(const Region& outer, const Region& inner) {
  std::array<std::int64_t, max_rank> greatest{};
  // Moves the greatest coordinates on by so many times that distance, and says whether they stay inside.
  const auto advance = [&](std::int64_t distance, std::int64_t times) {
    for (int axis = 0; axis < outer.rank && distance > 0 && outer.axes[axis].stride > 0; ++axis) {
      greatest[axis] += distance / outer.axes[axis].stride * times;
      distance %= outer.axes[axis].stride;
      if (greatest[axis] >= outer.axes[axis].extent) return false;
    }
    return distance == 0 || times == 0;
  };
  if (!advance(inner.offset - outer.offset, 1)) return false;
  const std::span axes(inner.axes.data(), inner.rank);
  if (std::ranges::all_of(axes, [&](Region::Axis axis) { return advance(axis.stride, axis.extent - 1); })) return true;

  const auto longest =
      std::ranges::max_element(axes, {}, [](Region::Axis axis) { return (axis.extent - 1) * axis.stride; });
  const std::int64_t half = longest->extent / 2;
  Region front = inner;
  Region back = inner;
  front.axes[longest - axes.begin()].extent = half;
  back.axes[longest - axes.begin()].extent -= half;
  back.offset += half * longest->stride;
  return box_contains(outer, front) && box_contains(outer, back);
}

bool is_confined_to_another_part(const Region& outer, const Region& inner) {
  return outer.part.partition != 0 &&
         (outer.part.partition != inner.part.partition || outer.part.index != inner.part.index);
}

bool is_all(const Region& region, std::int64_t storage_size) {
  return region.contiguous() && region.axes[0].extent == storage_size && region.part.partition == 0;
}

}  // namespace

std::int64_t span_of(const Region& region) noexcept {
  std::int64_t total = 0;
  for (int axis = 0; axis < region.rank; ++axis) total += (region.axes[axis].extent - 1) * region.axes[axis].stride;
  return total;
}

std::int64_t broadcast_stride(const Handle& array, const Shape& shape, int axis) noexcept {
  const int own = axis - (shape.rank() - array.shape.rank());
  return own < 0 || array.shape[own] == 1 ? 0 : array.stride(own);
}

Region region_of(const Handle& array, const Shape& shape, std::int64_t storage_size, Part part) {
  Region region{.offset = array.offset, .part = part};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const std::int64_t extent = shape[axis];
    if (extent == 1) continue;
    const std::int64_t stride = broadcast_stride(array, shape, axis);
    if (region.rank > 0 && region.inner().stride == extent * stride) {
      region.axes[region.rank - 1] = {region.inner().extent * extent, stride};
    } else {
      region.axes[region.rank++] = {extent, stride};
    }
  }
  if (region.rank == 0) region.axes[region.rank++] = {1, 1};
  if (is_all(region, storage_size)) region = {};
  return region;
}

std::int64_t element_count(const Region& region) noexcept {
  std::int64_t count = 1;
  for (int axis = 0; axis < region.rank; ++axis) count *= region.axes[axis].extent;
  return count;
}

std::int64_t offset_of(const Region& region, std::int64_t index) noexcept {
  std::int64_t offset = region.offset;
  for (std::int64_t axis = region.rank - 1; axis > 0; index /= region.axes[axis--].extent) {
    offset += index % region.axes[axis].extent * region.axes[axis].stride;
  }
  return offset + index * region.axes[0].stride;
}

bool same_elements(const Region& a, const Region& b) noexcept {
  return a.rank == b.rank && a.offset == b.offset && std::equal(&a.axes[0], &a.axes[0] + a.rank, &b.axes[0]);
}

bool may_overlap(const Region& a, const Region& b) noexcept {
  if (a.whole() || b.whole()) return true;
  if (a.part.partition != 0 && a.part.partition == b.part.partition && a.part.index != b.part.index) return false;
  // Counting b's indices from its last element makes every term of a's element minus b's element positive.
  const std::int64_t target = b.offset + span_of(b) - a.offset;
  if (target < 0 || b.offset > a.offset + span_of(a)) return false;
  if (a.offset == b.offset || (a.contiguous() && b.contiguous())) return true;
  StrideSum sum;
  sum.add(a);
  sum.add(b);
  return sum.may_reach(target);
}

bool covers(const Region& outer, const Region& inner) noexcept {
  if (outer.whole()) return true;
  if (inner.whole()) return false;
  if (is_confined_to_another_part(outer, inner)) return false;
  if (!outer.contiguous()) return same_elements(outer, inner);
  return outer.offset <= inner.offset && inner.offset + span_of(inner) <= outer.offset + span_of(outer);
}

bool contains(const Region& outer, const Region& inner, std::int64_t storage_size) noexcept {
  if (covers(outer, inner)) return true;
  if (is_confined_to_another_part(outer, inner)) return false;
  if (inner.whole()) return element_count(outer) == storage_size && span_of(outer) == storage_size - 1;
  Region sorted = outer;
  std::ranges::stable_sort(std::span(sorted.axes.data(), sorted.rank), std::greater(), &Region::Axis::stride);
  return box_contains(sorted, inner);
}

}  // namespace rill::detail
