#pragma once

// The plain host model: what a program gives if each operation runs to its end at the call.

#include <cstdint>
#include <vector>

#include "random/program.hpp"

namespace rill::test {

/// Whether a failure marks an element. Overwriting only some of what a failure marked need not clear it, so reading
/// such an element may either throw or give the right value.
enum class Health : std::uint8_t { clean, unsure, marked };

/// Elements in row-major order, and the worst health among them.
struct Contents {
  Values values;
  Health health = Health::clean;
};

class ModelArray {
 public:
  ModelArray(const Shape& shape, Contents contents);

  const Shape& shape() const { return shape_; }

  /// The region's elements, broadcast to `shape`, which has its rank.
  Contents read(const Region& region, const Shape& shape) const;
  Contents read(const Region& region) const { return read(region, region.shape()); }
  void write(const Region& region, const Contents& contents);
  bool overlap(const Region& a, const Region& b) const;

 private:
  template <class Visit>
  void for_each_offset(const Region& region, const Shape& shape, Visit visit) const;

  Shape shape_;
  Values values_;
  std::vector<Health> health_;  // Empty while all is clean.
};

}  // namespace rill::test
