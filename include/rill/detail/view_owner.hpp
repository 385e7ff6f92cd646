#pragma once

// What lets Rill find the views inside a struct. A view made from an array holds that array, and no address yet.
// Rill copies the struct while it listens, and each view inside announces itself.

#include <cstdint>
#include <rill/detail/handle.hpp>
#include <vector>

namespace rill::detail {

/// The first members of every View; its extents and strides follow.
struct ViewOwner {
  Ref<Counted> storage;
  Part part{};
};

struct FoundView {
  void* address;
  int rank;
  Mode mode;
};

/// While one exists, it hears of every view that its thread constructs.
class ViewListener {
 public:
  ViewListener() noexcept;
  ViewListener(const ViewListener&) = delete;
  ViewListener& operator=(const ViewListener&) = delete;
  ~ViewListener();

  static void announce(const FoundView& view);
  std::vector<FoundView> take() noexcept { return std::move(found_); }

 private:
  std::vector<FoundView> found_;
  ViewListener* outer_;
};

/// Makes the view at `address` refer to `array`. Throws ShapeError if the ranks differ.
void attach_view(void* address, int rank, const Handle& array, CallSite site);

}  // namespace rill::detail
