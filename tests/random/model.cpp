#include "random/model.hpp"

#include <algorithm>
#include <utility>

#include "random/box.hpp"

namespace rill::test {

ModelArray::ModelArray(const Shape& shape, Contents contents) : shape_(shape), values_(std::move(contents.values)) {
  if (contents.health != Health::clean) health_.assign(values_.size(), contents.health);
}

template <class Visit>
void ModelArray::for_each_offset(const Region& region, const Shape& shape, Visit visit) const {
  Box box;
  std::int64_t pitch = shape_.size();
  int kept = 0;
  for (int axis = 0; axis < shape_.rank(); ++axis) {
    const Cut& cut = region.cuts[axis];
    pitch /= shape_[axis];
    box.offset += cut.low * pitch;
    if (!cut.selected) box.append_axis(shape[kept++], cut.count == 1 ? 0 : cut.step * pitch);
  }
  box.for_each_offset(visit);
}

Contents ModelArray::read(const Region& region, const Shape& shape) const {
  Contents contents{Values(shape.size())};
  for_each_offset(region, shape,
                  [to = contents.values.data(), from = values_.data()](std::int64_t i) mutable { *to++ = from[i]; });
  if (!health_.empty()) {
    for_each_offset(region, shape, [&](std::int64_t i) { contents.health = std::max(contents.health, health_[i]); });
  }
  return contents;
}

void ModelArray::write(const Region& region, const Contents& contents) {
  const Shape shape = region.shape();
  for_each_offset(region, shape,
                  [to = values_.data(), from = contents.values.data()](std::int64_t i) mutable { to[i] = *from++; });
  if (health_.empty() && contents.health == Health::clean) return;

  health_.resize(values_.size());
  const std::vector<Health> before = health_;
  for_each_offset(region, shape, [&](std::int64_t i) { health_[i] = contents.health; });
  if (std::ranges::max(health_) == Health::clean) return health_.clear();
  for_each_offset(region, shape, [&](std::int64_t i) {
    if (before[i] != Health::clean) health_[i] = std::max(health_[i], Health::unsure);
  });
}

bool ModelArray::overlap(const Region& a, const Region& b) const {
  std::vector<bool> in_a(values_.size());
  bool shared = false;
  for_each_offset(a, a.shape(), [&](std::int64_t i) { in_a[i] = true; });
  for_each_offset(b, b.shape(), [&](std::int64_t i) { shared = shared || in_a[i]; });
  return shared;
}

}  // namespace rill::test
