#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <utility>

#include "base/region.hpp"

namespace rill::detail {

/// The accesses to one buffer that a later access may have to follow: read after write, write after read, and write
/// after write. `Entry` has a member function `region()`.
template <class Entry>
class AccessLog {
 public:
  /// Calls `follow` with each entry that an access must follow. Returns whether it passed over one as disjoint.
  template <class Follow>
  bool conflicts(const Region& region, bool writes, Follow follow) const {
    bool disjoint = false;
    const auto visit = [&](const Entries& entries) {
      for (const Entry& entry : entries) {
        if (may_overlap(region, entry.region())) {
          follow(entry);
        } else {
          disjoint = true;
        }
      }
    };
    visit(writes_);
    if (writes) visit(reads_);
    return disjoint;
  }

  /// Adds an access that follows all that it conflicts with, and so stands for those that its write covers.
  void add(Entry entry, bool writes) {
    if (writes) erase_if([&](const Entry& old) { return covers(entry.region(), old.region()); });
    add_unordered(std::move(entry), writes);
  }

  /// Adds an access that stands for no other.
  void add_unordered(Entry entry, bool writes) { (writes ? writes_ : reads_).push_back(std::move(entry)); }

  template <class Predicate>
  void erase_if(Predicate predicate) {
    for (Entries* entries : {&writes_, &reads_}) {
      entries->erase(std::remove_if(entries->begin(), entries->end(), predicate), entries->end());
    }
  }

  std::size_t size() const noexcept { return writes_.size() + reads_.size(); }

 private:
  using Entries = boost::container::small_vector<Entry, sizeof(Entry) <= 16 ? 2 : 0>;

  Entries writes_;
  Entries reads_;
};

}  // namespace rill::detail
