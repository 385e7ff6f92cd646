// RILL_MODE=check. A storage that may have unwritten elements, or that has parts, gets a Shadow with a state for each
// element. The checks are Ops too, so they keep the order of those that they check.
#pragma once

#include "base/settings.hpp"
#include "runtime/recorder.hpp"

namespace rill::detail {

using Touches = boost::container::small_vector<Touch, 8>;

inline bool checks_uses() {
  static const bool checks = settings().checks;
  return checks;
}

void check_each_element(const Handle& array, Mode mode, const Origin& origin);

/// Call it once before an operation that uses every element. Throws CheckError if it reads one that is unwritten.
inline void check_use(const Handle& array, Mode mode, const Origin& origin) {
  if (checks_uses()) [[unlikely]]
    check_each_element(array, mode, origin);
}

struct CheckedView {
  Handle array;
  Mode mode;
  std::size_t parameter;
  std::uint32_t offset;  ///< Among the argument bytes.
};

/// The checks of one call of a Function that is `checked`.
class ViewChecks {
 public:
  /// Adds what the kernel needs to its arguments and touches.
  ViewChecks(const Function& function, std::vector<CheckedView> views, const Origin& origin, std::byte* arguments,
             Touches& touches);

  /// Call it after the kernel is queued. Throws CheckError, or leaves that to the next wait if the kernel is held back.
  void report() const;

 private:
  struct Seen {
    std::string name;
    Shape shape;
    std::shared_ptr<Shadow> shadow;
    bool writes;
  };

  Origin origin_;
  std::vector<Seen> seen_;
  Handle checks_;  ///< A row of bytes for each view.
};

}  // namespace rill::detail
