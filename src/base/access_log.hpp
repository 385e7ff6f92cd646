#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <utility>

#include "base/region_index.hpp"

namespace rill::detail {

/// The accesses to one buffer that a later access may have to follow: read after write, write after read, and write
/// after write. `Entry` has a member function `region()`.
template <class Entry>
class AccessLog {
 public:
  /// Calls `follow` with each entry that an access must follow. Returns whether it passed over one as disjoint.
  template <class Follow>
  bool conflicts(const Region& region, bool writes, Follow follow) const {
    std::size_t followed = 0;
    const auto visit = [&](const Entry& entry) {
      if (!may_overlap(region, entry.region())) return;
      ++followed;
      follow(entry);
    };
    writes_.for_each_near(region, visit);
    if (writes) reads_.for_each_near(region, visit);
    return followed < (writes ? size() : writes_.size());
  }

  /// Adds an access that follows all that it conflicts with, and so stands for those that its write covers.
  void add(Entry entry, bool writes) {
    if (writes) erase_if([&](const Entry& old) { return covers(entry.region(), old.region()); }, entry.region());
    add_unordered(std::move(entry), writes);
  }

  /// Adds an access that stands for no other.
  void add_unordered(Entry entry, bool writes) { (writes ? writes_ : reads_).add(std::move(entry)); }

  /// It need not ask about those that are far from `near`.
  template <class Predicate>
  void erase_if(Predicate predicate, const Region& near = {}) {
    for (Entries* entries : {&writes_, &reads_}) {
      entries->few.erase(std::remove_if(entries->few.begin(), entries->few.end(), predicate), entries->few.end());
      if (entries->many.size() > 0) entries->many.erase_near_if(near, predicate);
    }
  }

  std::size_t size() const noexcept { return writes_.size() + reads_.size(); }

 private:
  struct Entries {
    std::size_t size() const noexcept { return few.size() + many.size(); }

    void add(Entry entry) {
      constexpr std::size_t most_few = 16;
      if (few.size() < most_few || entry.region().whole()) return few.push_back(std::move(entry));
      many.add(std::move(entry));
    }

    template <class Visit>
    void for_each_near(const Region& region, const Visit& visit) const {
      for (const Entry& entry : few) visit(entry);
      if (many.size() > 0) many.for_each_near(region, visit);
    }

    boost::container::small_vector<Entry, sizeof(Entry) <= 16 ? 2 : 0> few;
    RegionIndex<Entry> many;
  };

  Entries writes_;
  Entries reads_;
};

}  // namespace rill::detail
